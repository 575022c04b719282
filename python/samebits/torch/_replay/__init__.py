"""A CUDA program on the CPU. docs/architecture.md has the design."""
