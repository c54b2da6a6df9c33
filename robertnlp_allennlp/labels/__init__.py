"""Labels as the network sees them, and their way back to the labels of a treebank."""
