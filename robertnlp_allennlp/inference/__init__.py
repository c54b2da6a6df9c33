"""Running a network: batches, backends and ensembles."""
