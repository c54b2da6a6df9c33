"""Input and output files, jobs of many files, and treebanks by name."""
