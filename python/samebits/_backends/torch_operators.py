"""The calls behind the recipes that are more than one method of a tensor.

Each takes a tensor with the result's shape and dtype and the recipe's strides, and inputs in
float64. A parameter that may be left out comes as text, which is then empty.
"""

import math
import warnings
from typing import TypeAlias

import torch

Generator: TypeAlias = torch.Generator | None


def loaded(x: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """`x`, holding the values. A GPU's conversion alone would change the bits of a NaN."""
    return x.copy_(values).masked_fill_(values.isnan(), math.nan)


def moved(x: torch.Tensor, storage_offset: int) -> torch.Tensor:
    """A tensor with the strides of `x`, which starts so many elements into its storage."""
    if storage_offset == 0:
        return x
    storage = x.new_empty(storage_offset + x.untyped_storage().nbytes() // x.element_size())
    return storage.as_strided(x.shape, x.stride(), storage_offset)


def random(x: torch.Tensor, low: str, high: str, generator: Generator) -> torch.Tensor:
    if not low and not high:
        return x.random_(generator=generator)
    return x.random_(int(low or 0), int(high) if high else None, generator=generator)


def bernoulli_tensor(x: torch.Tensor, p: torch.Tensor, generator: Generator) -> torch.Tensor:
    """PyTorch follows the order of the result's memory only if that of `p` agrees."""
    if not x.is_contiguous():
        p = torch.empty_like(x, dtype=p.dtype).copy_(p)
    return x.bernoulli_(p, generator=generator)


def normal(
    x: torch.Tensor, mean: torch.Tensor, std: torch.Tensor | float, generator: Generator
) -> torch.Tensor:
    if isinstance(std, torch.Tensor):
        std = loaded(x.new_empty(x.shape), std)
    return torch.normal(loaded(x.new_empty(x.shape), mean), std, generator=generator, out=x)


def trunc_normal(x: torch.Tensor, *law: float, generator: None) -> torch.Tensor:
    with warnings.catch_warnings(action="ignore"):  # It warns of bounds far from the mean.
        return torch.nn.init.trunc_normal_(x, *law)


def rrelu(
    x: torch.Tensor, values: torch.Tensor, lower: float, upper: float, generator: Generator
) -> torch.Tensor:
    return torch.rrelu(loaded(x, values), lower, upper, True, generator)


def rrelu_noise(
    x: torch.Tensor, values: torch.Tensor, lower: float, upper: float, generator: Generator
) -> torch.Tensor:
    noise = x.new_empty(x.shape)
    torch.ops.aten.rrelu_with_noise(loaded(x, values), noise, lower, upper, True, generator)
    return noise


def dropped(x: torch.Tensor, p: float, operator: str) -> torch.Tensor:
    result = getattr(torch, operator)(x, p, True)
    output: torch.Tensor = result[0] if operator == "native_dropout" else result
    return output


def fused_mask(
    x: torch.Tensor, p: float, operator: str, storage_offset: int, generator: None
) -> torch.Tensor:
    return (dropped(moved(x, storage_offset).fill_(1), p, operator) != 0).view(torch.uint8)


def dropout_output(
    x: torch.Tensor,
    values: torch.Tensor,
    p: float,
    operator: str,
    storage_offset: int,
    generator: None,
) -> torch.Tensor:
    return dropped(loaded(moved(x, storage_offset), values), p, operator)


def dropout_gradient(
    x: torch.Tensor,
    gradient: torch.Tensor,
    p: float,
    operator: str,
    storage_offset: int,
    generator: None,
) -> torch.Tensor:
    leaf = moved(x, storage_offset).fill_(1).detach().requires_grad_()
    with torch.enable_grad():
        output = dropped(leaf.clone() if operator.endswith("_") else leaf, p, operator)
    return torch.autograd.grad(output, leaf, loaded(x.new_empty(x.shape), gradient))[0]


def gamma(x: torch.Tensor, concentration: torch.Tensor, generator: Generator) -> torch.Tensor:
    return torch._standard_gamma(x.copy_(concentration), generator=generator)


def poisson(x: torch.Tensor, rate: torch.Tensor, generator: Generator) -> torch.Tensor:
    return torch.poisson(x.copy_(rate), generator=generator)


def binomial(
    x: torch.Tensor, count: torch.Tensor, prob: torch.Tensor, generator: Generator
) -> torch.Tensor:
    return torch.binomial(x.copy_(count), torch.empty_like(x).copy_(prob), generator=generator)


def randperm(x: torch.Tensor, generator: Generator) -> torch.Tensor:
    return torch.randperm(x.numel(), generator=generator, out=x.view(-1)).view(x.shape)


def multinomial(
    x: torch.Tensor,
    weights: torch.Tensor,
    categories: int,
    replacement: int,
    column_major: int,
    generator: Generator,
) -> torch.Tensor:
    """`x` has the samples' shape and the weights' dtype."""
    rows = weights.to(x.dtype).expand(*x.shape[:-1], categories).reshape(-1, categories)
    rows = rows.T.contiguous().T if column_major else rows.contiguous()
    samples = torch.multinomial(rows, x.shape[-1], bool(replacement), generator=generator)
    return samples.view(x.shape)


def dirichlet(x: torch.Tensor, concentration: torch.Tensor, generator: Generator) -> torch.Tensor:
    return torch._sample_dirichlet(x.copy_(concentration), generator=generator)
