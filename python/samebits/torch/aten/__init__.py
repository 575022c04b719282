"""ATen's random operators on PyTorch's tensors, with the bits of their CUDA kernels.

Each has the name, arguments and results of the operator in `torch.ops.aten`, and takes a
`samebits.torch.Generator` as `generator`. A tensor may be on any device that can copy from the CPU.
Gradients flow through the dropouts and attention. Only PyTorch's public API is used.
"""

# First, since in a replayed program's child it starts the replay, which imports the rest.
import torch as _torch  # noqa: F401

from samebits import _public
from samebits.torch.aten._attention import scaled_dot_product_attention
from samebits.torch.aten._dropout import (
    alpha_dropout,
    dropout,
    feature_alpha_dropout,
    feature_dropout,
    native_dropout,
)
from samebits.torch.aten._samplers import (
    bernoulli_,
    binomial,
    cauchy_,
    exponential_,
    geometric_,
    log_normal_,
    multinomial,
    normal,
    normal_,
    poisson,
    random_,
    randperm,
    rrelu_with_noise,
    sample_dirichlet,
    standard_gamma,
    trunc_normal_,
    uniform_,
)

__all__ = [
    "alpha_dropout",
    "bernoulli_",
    "binomial",
    "cauchy_",
    "dropout",
    "exponential_",
    "feature_alpha_dropout",
    "feature_dropout",
    "geometric_",
    "log_normal_",
    "multinomial",
    "native_dropout",
    "normal",
    "normal_",
    "poisson",
    "random_",
    "randperm",
    "rrelu_with_noise",
    "sample_dirichlet",
    "scaled_dot_product_attention",
    "standard_gamma",
    "trunc_normal_",
    "uniform_",
]

_public.adopt(__name__)
