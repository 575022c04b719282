"""Kernels of any Triton release: compiling needs no GPU, and running needs no Triton."""
