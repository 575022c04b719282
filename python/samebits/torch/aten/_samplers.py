"""The samplers. Each draws on the CPU, in the memory order of the tensors that it is given."""

import copy
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from samebits.torch._generator import Generator


def on_host(tensor: Tensor) -> Tensor:
    """The tensor on the CPU with the same strides, which `cpu()` keeps only if it is dense."""
    tensor = tensor.detach()
    if tensor.is_cpu or tensor.is_contiguous():
        return tensor.cpu()
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    return tensor.as_strided((last + 1,), (1,)).cpu().as_strided(tensor.shape, tensor.stride())


def _fill(tensor: Tensor, sampler: Callable[..., Any], *parameters: Any) -> Tensor:
    if tensor.is_cpu:
        sampler(*parameters, out=tensor)
        return tensor
    host = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="cpu")
    return tensor.copy_(sampler(*parameters, out=host))


def _like(tensor: Tensor, sampler: Callable[..., Any], *inputs: Tensor) -> Tensor:
    return _fill(tensor.new_empty(tensor.shape), sampler, *map(on_host, inputs))


def uniform_(self: Tensor, low: float = 0, high: float = 1, *, generator: Generator) -> Tensor:
    return _fill(self, generator.uniform, low, high)


def normal_(self: Tensor, mean: float = 0, std: float = 1, *, generator: Generator) -> Tensor:
    return _fill(self, generator.normal, mean, std)


def log_normal_(self: Tensor, mean: float = 1, std: float = 2, *, generator: Generator) -> Tensor:
    return _fill(self, generator.log_normal, mean, std)


def cauchy_(self: Tensor, median: float = 0, sigma: float = 1, *, generator: Generator) -> Tensor:
    return _fill(self, generator.cauchy, median, sigma)


def exponential_(self: Tensor, lambd: float = 1, *, generator: Generator) -> Tensor:
    return _fill(self, generator.exponential, lambd)


def geometric_(self: Tensor, p: float, *, generator: Generator) -> Tensor:
    return _fill(self, generator.geometric, p)


def random_(self: Tensor, *bounds: int | None, generator: Generator) -> Tensor:
    """The bounds are `()`, `(high)`, `(low, high)` or `(low, None)`."""
    return _fill(self, generator.random, *bounds)


def bernoulli_(self: Tensor, p: Tensor | float = 0.5, *, generator: Generator) -> Tensor:
    if isinstance(p, Tensor):
        return _fill(self, generator.bernoulli, on_host(p).expand_as(self))
    return _fill(self, generator.bernoulli, p)


@torch.no_grad()
def trunc_normal_(
    tensor: Tensor,
    mean: float = 0,
    std: float = 1,
    a: float = -2,
    b: float = 2,
    *,
    generator: Generator,
) -> Tensor:
    """`torch.nn.init.trunc_normal_`."""
    return _fill(tensor, generator.trunc_normal, mean, std, a, b)


def normal(
    mean: Tensor | float, std: Tensor | float, *, generator: Generator, out: Tensor | None = None
) -> Tensor:
    """One of `mean` and `std` is a tensor, or both are."""
    tensors = [each for each in (mean, std) if isinstance(each, Tensor)]
    if not tensors:
        raise TypeError("mean or std must be a tensor; normal_ takes two numbers")
    shape = torch.broadcast_shapes(*(each.shape for each in tensors))
    out = tensors[0].new_empty(shape) if out is None else resized(out, shape)
    hosts = (on_host(x).expand(shape) if isinstance(x, Tensor) else x for x in (mean, std))
    return _fill(out, generator.normal, *hosts)


def poisson(self: Tensor, *, generator: Generator) -> Tensor:
    return _like(self, generator.poisson, self)


def binomial(count: Tensor, prob: Tensor, *, generator: Generator) -> Tensor:
    return _like(count, generator.binomial, count, prob.expand_as(count))


def standard_gamma(self: Tensor, *, generator: Generator) -> Tensor:
    return _like(self, generator.standard_gamma, self)


def sample_dirichlet(self: Tensor, *, generator: Generator) -> Tensor:
    return _like(self, generator.dirichlet, self)


def multinomial(
    self: Tensor, num_samples: int, replacement: bool = False, *, generator: Generator
) -> Tensor:
    samples = generator.multinomial(on_host(self), num_samples, replacement)
    return torch.from_dlpack(samples).to(self.device)


def randperm(n: int, *, generator: Generator, out: Tensor | None = None) -> Tensor:
    """Without `out`, it is int64 and on the CPU."""
    out = torch.empty(n, dtype=torch.int64, device="cpu") if out is None else resized(out, (n,))
    return out.copy_(torch.from_dlpack(generator.randperm(n, dtype=out.dtype)))


def rrelu_with_noise(
    self: Tensor,
    noise: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = False,
    *,
    generator: Generator,
) -> Tensor:
    """`noise` gets the slopes."""
    if not training:
        return torch.nn.functional.leaky_relu(self, (lower + upper) / 2)
    x = self.detach().cpu().contiguous()
    noise.copy_(torch.from_dlpack(copy.copy(generator).rrelu_noise(x, lower, upper)))
    return torch.from_dlpack(generator.rrelu(x, lower, upper)).to(self.device)


def resized(out: Tensor, shape: tuple[int, ...]) -> Tensor:
    """An `out` of the right shape keeps its strides."""
    return out if out.shape == shape else out.resize_(shape)
