"""The mask that fused_dropout.py owes, computed on the CPU. It needs neither PyTorch nor Triton."""

import numpy as np
from numpy.typing import NDArray

import samebits


def expected_mask(shape: tuple[int, ...], p: float, seed: int) -> NDArray[np.bool_]:
    offsets = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    return np.asarray(samebits.triton.rand(seed, offsets) > np.float32(p))
