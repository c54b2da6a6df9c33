"""From a basic tree to its enhanced graph, without a network."""
