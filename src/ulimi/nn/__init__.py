"""Layers, fast operations, search and the one training loop. Everything here but `settings` needs PyTorch."""
