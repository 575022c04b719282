"""ReLU and dropout in one Triton kernel, which keeps its mask for the backward pass."""

import torch
import triton
import triton.language as tl


@triton.jit
def kernel(
    x: tl.tensor,
    out: tl.tensor,
    mask: tl.tensor,
    count: tl.tensor,
    p: tl.tensor,
    seed: tl.tensor,  # Triton would take `int` to mean 32 bits.
    BLOCK: tl.constexpr,
) -> None:
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = offsets < count
    keep = tl.rand(seed, offsets) > p
    relu = tl.maximum(tl.load(x + offsets, inside), 0.0)
    tl.store(out + offsets, tl.where(keep, relu / (1 - p), 0.0), inside)
    tl.store(mask + offsets, keep, inside)


def relu_dropout(
    x: torch.Tensor, p: float, seed: int, block: int = 1024
) -> tuple[torch.Tensor, torch.Tensor]:
    x = x.contiguous()
    out, mask = torch.empty_like(x), torch.empty_like(x, dtype=torch.bool)
    kernel[(triton.cdiv(x.numel(), block),)](x, out, mask, x.numel(), p, seed, BLOCK=block)
    return out, mask
