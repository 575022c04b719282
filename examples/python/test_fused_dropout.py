"""Run with pytest on a GPU, or with TRITON_INTERPRET=1 on any machine."""

import os

import pytest
import torch
from dropout_mask import expected_mask
from fused_dropout import relu_dropout

from samebits.testing import assert_same_bits, assert_sound

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda"


@pytest.mark.parametrize("seed", [42, 2**40 + 1])
@pytest.mark.parametrize("block", [256, 1024])
def test_mask_is_that_of_the_cpu(seed, block):
    x = torch.randn(37, 129, device=DEVICE)
    _, mask = relu_dropout(x, 0.1, seed, block)
    assert_same_bits(mask, expected_mask(x.shape, 0.1, seed))


@pytest.mark.skipif(DEVICE == "cpu", reason="thousands of launches are too slow to interpret")
def test_mask_is_sound():
    def sampler(shape, seed, configuration):
        return relu_dropout(torch.ones(shape, device=DEVICE), 0.1, seed, configuration)[1]

    assert_sound(
        sampler, "bernoulli", p=0.9, dtype="bool", device=DEVICE, configurations=[256, 1024]
    )
