"""Files in and out: their names, reading text, writing safely, and downloads."""
