"""Records the test vectors from real Triton, PyTorch, FlagGems and cuRAND. See docs/exactness.md.

Nothing here calls samebits. Triton 1.1 has no wheel beyond Python 3.9, so all that `--compile`
imports keeps to what that Python accepts.
"""
