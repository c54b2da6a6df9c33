"""What a model is on disk: its description, styles and wordpieces, and the format."""
