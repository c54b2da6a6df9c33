"""From the scores of the network to a tree and a graph, on arrays."""
