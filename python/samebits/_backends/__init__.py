"""Real Triton and PyTorch as backends of `samebits run`. docs/checking.md is the manual."""
