"""What training needs besides AllenNLP: targets, batches, the loss, and where weights start."""
