"""What the package registers with AllenNLP."""
