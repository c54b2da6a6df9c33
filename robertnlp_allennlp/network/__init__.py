"""The network and its training targets, in PyTorch."""
