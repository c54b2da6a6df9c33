"""Sentences with enhanced dependency graphs: their types, their file formats and their scores."""
