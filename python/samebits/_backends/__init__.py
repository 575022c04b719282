"""Real Triton and PyTorch as backends of `samebits run`. docs/backends.md is the manual."""
