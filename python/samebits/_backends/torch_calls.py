"""The call of PyTorch's that each torch.* recipe stands for."""

import functools
import importlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch

# Relative, since the recorder imports this folder without the package around it.
from . import torch_attention as attention
from . import torch_operators as operators

Operator = Callable[..., torch.Tensor]
GPU_SIZE = "sm-count threads-per-sm"


class Call(NamedTuple):
    # Takes a tensor like the result, then the inputs, then the parameters, and `generator`.
    function: Operator
    # In the function's order, each with its default, whose type is the parameter's.
    parameters: Mapping[str, Any]
    # The recipe's other parameters, which the tensor's strides and the device stand for.
    layout: str = f"strides {GPU_SIZE}"
    # Whether it fills the tensor that it is given, whatever its strides.
    is_in_place: bool = True
    # If not, it ignores `generator`, and draws from the device's default one.
    takes_generator: bool = True
    # Whether the installed release has it on a device.
    is_available: Callable[[torch.device], bool] = lambda _: True


def returning(function: Operator, layout: str = "", **parameters: Any) -> Call:
    named = {name.replace("_", "-"): default for name, default in parameters.items()}
    return Call(function, named, layout, is_in_place=False)


def dropout(function: Operator) -> Call:
    call = returning(function, f"strides {GPU_SIZE}", p=0.5, operator="dropout", storage_offset=0)
    return call._replace(takes_generator=False)


def attending(backend: str, layout: str = "", **more: Any) -> Call:
    mask = functools.partial(attention.backend_mask, backend)
    return returning(mask, layout, p=0.5, **more)._replace(
        takes_generator=False, is_available=functools.partial(attention.is_available, backend)
    )


@functools.cache
def graph_of(operator: Operator, op: int, *arguments: float) -> Any:
    """A graph in which `operator` is random operator number `op`."""

    def graph(x: torch.Tensor) -> list[torch.Tensor]:
        return [*(torch.rand(1, device=x.device) for _ in range(op)), operator(x, *arguments)]

    # Dynamo keeps its graphs by code object, and past a few for one it would refuse to compile.
    graph.__code__ = graph.__code__.replace()
    return torch.compile(graph, fullgraph=True, dynamic=False)


def compiled(operator: Operator, **parameters: float) -> Call:
    """`operator(x, *parameters)` under torch.compile."""

    def function(x: torch.Tensor, op: int, *arguments: float, generator: None) -> torch.Tensor:
        flat = x.view(-1) if x.is_contiguous() else x
        torch._dynamo.maybe_mark_dynamic(flat, 0)  # So one graph serves every count.
        with torch._dynamo.config.patch(cache_size_limit=64):
            values: torch.Tensor = graph_of(operator, op, *arguments)(flat)[-1]
        return values.view(x.shape)

    def is_available(device: torch.device) -> bool:
        # In 2.13 and 2.14 the stream depends on how Inductor fuses, which a caller cannot choose.
        return device.type == "cuda" and not "2.13" <= torch.__version__ < "2.15"

    return returning(function, f"strides {GPU_SIZE}", op=0, **parameters)._replace(
        takes_generator=False, is_available=is_available
    )


def keyed(name: str, since: str, **parameters: Any) -> Call:
    """A function of torch.func._random, whose key is the seed and the offset."""

    def function(x: torch.Tensor, seed: int, offset: int, *law: Any, **_: Any) -> torch.Tensor:
        words = [(word + 2**63) % 2**64 - 2**63 for word in (seed, offset)]
        key = torch.tensor(words, device=x.device).view(torch.uint64)
        call: Operator = getattr(importlib.import_module("torch.func._random"), name)
        if name == "split":
            return call(key, x.numel() // 2 + 1).view(-1)[: x.numel()].view(x.shape)
        if name == "randint_":
            law = int(law[0]), int(law[1]) if law[1] else None
        return call(key, x, **dict(zip(parameters, law, strict=True)))

    return returning(function, seed=0, offset=0, **parameters)._replace(
        is_available=lambda device: device.type == "cuda" and torch.__version__ >= since
    )


def compiled_mask(x: torch.Tensor, p: float) -> torch.Tensor:
    return (torch.nn.functional.dropout(torch.ones_like(x), p) != 0).to(torch.uint8)


CALLS = {
    "torch.uniform": Call(torch.Tensor.uniform_, {"low": 0.0, "high": 1.0}),
    "torch.normal": Call(torch.Tensor.normal_, {"mean": 0.0, "std": 1.0}),
    "torch.log_normal": Call(torch.Tensor.log_normal_, {"mean": 1.0, "std": 2.0}),
    "torch.cauchy": Call(torch.Tensor.cauchy_, {"median": 0.0, "sigma": 1.0}),
    "torch.exponential": Call(torch.Tensor.exponential_, {"rate": 1.0}),
    "torch.bernoulli": Call(torch.Tensor.bernoulli_, {"p": 0.5}),
    "torch.bernoulli_tensor": Call(operators.bernoulli_tensor, {}, layout="strides"),
    "torch.geometric": Call(torch.Tensor.geometric_, {"p": 0.0}),
    "torch.randint": Call(torch.Tensor.random_, {"low": 0, "high": 0}),
    "torch.random": Call(operators.random, {"low": "", "high": ""}),
    "torch.normal_tensor": Call(operators.normal, {}),
    "torch.normal_mean": Call(operators.normal, {"std": 1.0}),
    "torch.trunc_normal": Call(
        operators.trunc_normal,
        {"mean": 0.0, "std": 1.0, "low": -2.0, "high": 2.0},
        takes_generator=False,
    ),
    "torch.rrelu": returning(operators.rrelu, GPU_SIZE, lower=1 / 8, upper=1 / 3),
    "torch.rrelu_noise": returning(operators.rrelu_noise, GPU_SIZE, lower=1 / 8, upper=1 / 3),
    "torch.dropout": dropout(operators.fused_mask),
    "torch.dropout_output": dropout(operators.dropout_output),
    "torch.dropout_gradient": dropout(operators.dropout_gradient),
    "torch.gamma": returning(operators.gamma),
    "torch.poisson": returning(operators.poisson),
    "torch.binomial": returning(operators.binomial),
    "torch.randperm": returning(operators.randperm, GPU_SIZE),
    "torch.multinomial": returning(
        operators.multinomial, GPU_SIZE, categories=0, replacement=0, column_major=0
    ),
    "torch.dirichlet": returning(operators.dirichlet, GPU_SIZE),
    "torch.attention": returning(
        attention.attention_mask,
        GPU_SIZE,
        p=0.5,
        capability=0.0,
        backend="auto",
        head_size=0,
        value_head_size=0,
        key_heads=0,
        enable_gqa=0,
        requires_grad=0,
        mask_rank=0,
    )._replace(
        takes_generator=False, is_available=functools.partial(attention.is_available, "cudnn")
    ),
    "torch.attention_math": attending("math", GPU_SIZE),
    "torch.attention_efficient": attending("efficient"),
    "torch.attention_flash": attending("flash"),
    "torch.attention_cudnn": attending("cudnn", GPU_SIZE, capability=0.0),
    "torch.compile.rand": compiled(torch.rand_like),
    "torch.compile.randn": compiled(torch.randn_like),
    "torch.compile.randint": compiled(torch.randint_like, low=0, high=0),
    "torch.compile.dropout": compiled(compiled_mask, p=0.5),
    "torch.compile.bernoulli": compiled(lambda x, p: x.clone().bernoulli_(p), p=0.5),
    "torch.compile.exponential": compiled(lambda x, rate: x.clone().exponential_(rate), rate=1.0),
    "torch.compile.cauchy": compiled(
        lambda x, *law: x.clone().cauchy_(*law), median=0.0, sigma=1.0
    ),
    "torch.compile.geometric": compiled(lambda x, p: x.clone().geometric_(p), p=0.0),
    "torch.compile.log_normal": compiled(
        lambda x, *law: x.clone().log_normal_(*law), mean=1.0, std=2.0
    ),
    "torch.func.split": keyed("split", "2.12"),
    "torch.func.uniform": keyed("uniform_", "2.12", low=0.0, high=1.0),
    "torch.func.normal": keyed("normal_", "2.12", mean=0.0, std=1.0),
    "torch.func.randint": keyed("randint_", "2.15", low="0", high=""),
}


def draw(
    name: str,
    parameters: Mapping[str, Any],
    x: torch.Tensor,
    generator: torch.Generator | None = None,
    /,
    **inputs: torch.Tensor,
) -> torch.Tensor:
    """Fills `x` and returns it, or else returns a tensor like `x`, such as dropout's mask."""
    call = CALLS[name]
    arguments = [
        type(default)(parameters.get(each, default)) for each, default in call.parameters.items()
    ]
    return call.function(x, *inputs.values(), *arguments, generator=generator)
