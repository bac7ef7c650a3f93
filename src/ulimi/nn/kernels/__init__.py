"""Fused CPU kernels in Numba, on flat arrays. `ulimi.nn.ops` gives them gradients and GPU twins."""
