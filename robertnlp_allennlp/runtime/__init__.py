"""Running a model: wordpieces, batches, ensembles, model files and the `Parser`."""
