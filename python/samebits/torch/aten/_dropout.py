"""The fused dropout, and those that ATen builds on `bernoulli_`."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from samebits.torch._generator import Generator
from samebits.torch.aten._samplers import bernoulli_

# SELU's lower bound, negated.
SATURATION = 1.7580993408473766


def is_before(release: str, other: str) -> bool:
    return [*map(int, release.split("."))] < [*map(int, other.split("."))]


def _accumulator(dtype: torch.dtype) -> type[np.float32 | np.float64]:
    return np.float64 if dtype == torch.float64 else np.float32


class _Masking(torch.autograd.Function):  # type: ignore[misc]
    """The forward kernel rounds the probability of keeping before it inverts it, and the backward
    kernel does not."""

    @staticmethod
    def forward(context: Any, input: Tensor, mask: Tensor, keep: float) -> Tensor:
        context.save_for_backward(mask)
        context.scale = 1 / keep
        return (input * mask).mul_(1 / float(_accumulator(input.dtype)(keep)))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient * context.saved_tensors[0] * context.scale, None, None


def native_dropout(
    input: Tensor, p: float, train: bool | None, *, generator: Generator
) -> tuple[Tensor, Tensor]:
    """The output, and the mask of what it keeps."""
    if train is False:
        return input.clone(), torch.ones_like(input, dtype=torch.bool)
    if p == 1:
        return torch.zeros_like(input), torch.zeros_like(input, dtype=torch.bool)
    keep = generator.dropout_mask(
        p,
        operator="native_dropout",
        dtype=input.dtype,
        strides=input.stride(),
        storage_offset=input.storage_offset(),
        out=torch.empty_like(input, dtype=torch.bool, device="cpu"),
    )
    mask = torch.as_tensor(keep, device=input.device)
    return _Masking.apply(input, mask, 1 - p), mask


def unfused_dropout(
    input: Tensor,
    p: float,
    train: bool,
    *,
    feature: bool,
    alpha: bool,
    inplace: bool,
    draw: Callable[[Tensor, float], Tensor],
    release: str,
) -> Tensor:
    """_dropout_impl (PyTorch 2.11), with CUDA's roundings. `draw` is a `bernoulli_`."""
    if not 0 <= p <= 1:
        raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")
    if p == 0 or not train or input.numel() == 0:
        return input
    multiply = input.mul_ if inplace else input.mul
    if p == 1:
        return multiply(0)
    if feature and input.ndim < 2:
        raise ValueError("feature dropout needs an input of at least 2 dimensions")
    if feature:
        noise = input.new_empty((*input.shape[:2], *[1] * (input.ndim - 2)))
    elif is_before(release, "2.5"):
        noise = input.new_empty(input.shape)
    else:
        noise = torch.empty_like(input)
    draw(noise, 1 - p)
    real = _accumulator(input.dtype)
    if not alpha:
        return multiply(noise.mul_(1 / float(real(1 - p) if is_before(release, "2.10") else 1 - p)))
    scale = 1 / math.sqrt((SATURATION * SATURATION * p + 1) * (1 - p))
    # The CPU would round a number that it adds to 16 bits first.
    shift = (noise - 1).mul_(SATURATION * scale).to(torch.promote_types(input.dtype, torch.float32))
    shift = shift.add_(SATURATION * scale * p).to(input.dtype)
    return multiply(noise.mul_(scale)).add_(shift)


def _unfused(generator: Generator, input: Tensor, p: float, train: bool, **kind: bool) -> Tensor:
    if generator.torch is None:
        raise ValueError("this dropout changed in 2.5 and 2.10: give the generator a torch=")
    draw = functools.partial(bernoulli_, generator=generator)
    return unfused_dropout(input, p, train, draw=draw, release=generator.torch, **kind)


def dropout(
    input: Tensor, p: float, train: bool, inplace: bool = False, *, generator: Generator
) -> Tensor:
    if train and not inplace and 0 < p < 1 and input.numel() > 0:
        return native_dropout(input, p, train, generator=generator)[0]
    return _unfused(generator, input, p, train, feature=False, alpha=False, inplace=inplace)


def alpha_dropout(
    input: Tensor, p: float, train: bool, inplace: bool = False, *, generator: Generator
) -> Tensor:
    return _unfused(generator, input, p, train, feature=False, alpha=True, inplace=inplace)


def feature_dropout(
    input: Tensor, p: float, train: bool, inplace: bool = False, *, generator: Generator
) -> Tensor:
    return _unfused(generator, input, p, train, feature=True, alpha=False, inplace=inplace)


def feature_alpha_dropout(
    input: Tensor, p: float, train: bool, inplace: bool = False, *, generator: Generator
) -> Tensor:
    return _unfused(generator, input, p, train, feature=True, alpha=True, inplace=inplace)
