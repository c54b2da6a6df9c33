"""The `robertnlp` command."""
