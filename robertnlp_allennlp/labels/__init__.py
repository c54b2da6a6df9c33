"""What the network's classes stand for: placeholder labels, their markers, and lemma rules."""
