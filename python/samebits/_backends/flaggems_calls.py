"""The call of FlagGems' that each flaggems.* recipe stands for."""

import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple
from unittest import mock

import flag_gems
import torch
import triton


class Call(NamedTuple):
    # The package's function.
    name: str
    # Takes that function, a tensor like the result, the inputs and then the parameters.
    make: Callable[..., torch.Tensor]
    # In that order, each with its default, whose type is the parameter's.
    parameters: Mapping[str, Any]
    # The function in whose module the kernels with a BLOCK are, if any, where that is another.
    kernels_of: str | None = ""


def in_place(function: Any, x: torch.Tensor, *arguments: float) -> Any:
    return function(x, *arguments)


def by_shape(function: Any, x: torch.Tensor) -> Any:
    return function(x.shape, dtype=x.dtype, device=x.device)


def like(x: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    return values.to(x.dtype).expand(x.shape).contiguous()


def of_input(function: Any, x: torch.Tensor, values: torch.Tensor, *arguments: float) -> Any:
    return function(like(x, values), *arguments)


def feature_dropout(function: Any, x: torch.Tensor, values: torch.Tensor, p: float) -> Any:
    """A flat tensor is the channels of one sample."""
    return function(torch.atleast_2d(like(x, values)), p).view(x.shape)


def multinomial(
    function: Any, x: torch.Tensor, weights: torch.Tensor, categories: int, replacement: int
) -> Any:
    rows = weights.to(x.dtype).expand(*x.shape[:-1], categories).reshape(-1, categories).clone()
    with flag_gems.use_gems():  # Its exponentials and quotients are then the package's own.
        return function(rows, x.shape[-1], bool(replacement)).reshape(x.shape)


CALLS = {
    "flaggems.rand": Call("rand", by_shape, {}),
    "flaggems.uniform": Call("uniform_", in_place, {"low": 0.0, "high": 1.0}),
    "flaggems.dropout": Call(
        "dropout", lambda f, x, p: f(x.fill_(1), p)[1].view(torch.uint8), {"p": 0.5}
    ),
    "flaggems.cauchy": Call("cauchy_", in_place, {"median": 0.0, "sigma": 1.0}),
    "flaggems.randn": Call("randn", by_shape, {}),
    "flaggems.normal": Call("normal_", in_place, {"mean": 0.0, "std": 1.0}),
    "flaggems.normal_tensor": Call(
        "normal_tensor_tensor", lambda f, x, mean, std: f(like(x, mean), like(x, std)), {}
    ),
    "flaggems.log_normal": Call("log_normal_", in_place, {"mean": 1.0, "std": 2.0}),
    "flaggems.exponential": Call("exponential_", in_place, {"rate": 1.0}),
    "flaggems.bernoulli": Call("bernoulli_", in_place, {"p": 0.5}),
    "flaggems.bernoulli_tensor": Call("bernoulli", of_input, {}),
    "flaggems.geometric": Call("geometric_", in_place, {"p": 0.5}),
    "flaggems.poisson": Call("poisson", of_input, {}, None),
    "flaggems.randint": Call(
        "randint", lambda f, x, high: f(high, x.shape, dtype=x.dtype, device=x.device), {"high": 0}
    ),
    "flaggems.randint_like": Call("randint_like", in_place, {"high": 0}),
    "flaggems.alpha_dropout": Call("alpha_dropout", of_input, {"p": 0.5}),
    "flaggems.feature_dropout": Call("feature_dropout", feature_dropout, {"p": 0.5}, None),
    "flaggems.multinomial": Call(
        "multinomial", multinomial, {"categories": 0, "replacement": 0}, "exponential_"
    ),
    "flaggems.randperm": Call(
        "randperm",
        lambda f, x: f(x.numel(), dtype=x.dtype, device=x.device).view(x.shape),
        {},
        None,
    ),
}


class Relaunched:
    """A kernel that is launched with one BLOCK, whatever its tuner or its caller chooses."""

    def __init__(self, kernel: Any, block: int) -> None:
        self._kernel, self._block = kernel, block

    def __getitem__(self, grid: Any) -> Callable[..., Any]:
        def launch(*arguments: Any, **keywords: Any) -> Any:
            named = dict(zip(self._kernel.arg_names, arguments, strict=False)) | keywords
            return self._kernel[grid](**named | {"BLOCK": self._block})

        return launch


def is_jitted(kernel: Any) -> bool:
    return inspect.isfunction(getattr(kernel, "fn", None))


@contextlib.contextmanager
def with_block(function: Any, block: int) -> Iterator[None]:
    names = vars(sys.modules[function.__module__])
    # A small log_normal_ would have a kernel whose BLOCK is fixed.
    changes: dict[str, Any] = {"_SMALL_N_THRESHOLD": -1}
    for name, kernel in names.items():
        if isinstance(kernel, triton.runtime.KernelInterface) and name[0] != "_":
            while not is_jitted(kernel):
                kernel = kernel.fn
            if "BLOCK" in kernel.arg_names:
                changes[name] = Relaunched(kernel, block)
    with mock.patch.dict(names, changes):
        yield


def draw(
    name: str, parameters: Mapping[str, Any], x: torch.Tensor, /, **inputs: torch.Tensor
) -> torch.Tensor:
    """From the device's default generator. With no `block`, the package chooses its own."""
    call = CALLS[name]
    arguments = [
        type(default)(parameters.get(each, default)) for each, default in call.parameters.items()
    ]
    with contextlib.ExitStack() as stack:
        if "block" in parameters and call.kernels_of is not None:
            launcher = getattr(flag_gems, call.kernels_of or call.name)
            stack.enter_context(with_block(launcher, int(parameters["block"])))
        return call.make(getattr(flag_gems, call.name), x, *inputs.values(), *arguments)
