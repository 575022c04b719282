"""The kernels of the random operators. One without a row here is refused."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

import samebits.torch
from samebits import _core
from samebits._elementwise import apply
from samebits.torch._replay import device, kernels, machine, private
from samebits.torch._replay.kernels import Kernel
from samebits.torch._replay.private import Operator
from samebits.torch._replay.refusal import refusal
from samebits.torch.aten import _samplers as aten
from samebits.torch.aten._dropout import native_dropout, unfused_dropout


def _into_out(function: Kernel) -> Kernel:
    def kernel(*args: Any, out: Tensor, generator: Any) -> Tensor:
        result = function(*args, generator=generator)
        return aten.resized(out, result.shape).copy_(result)

    return kernel


def _bernoulli_out(p: Tensor, *, out: Tensor, generator: Any) -> Tensor:
    return aten.bernoulli_(aten.resized(out, p.shape), p, generator=generator)


def _rrelu_(x: Tensor, *args: Any, generator: Any) -> Tensor:
    return x.copy_(aten.rrelu_with_noise(x, *args, generator=generator))


def _fused_dropout(x: Tensor, keep: float, *, generator: Any) -> tuple[Tensor, Tensor]:
    out, mask = native_dropout(x, 1 - keep, True, generator=generator)
    return out, mask.view(torch.uint8)


# By operator, or by overload where that needs another. ATen builds all others on these.
_SAMPLERS: dict[str, Kernel] = {
    "_fused_dropout": _fused_dropout,
    "_sample_dirichlet": aten.sample_dirichlet,
    "_standard_gamma": aten.standard_gamma,
    "bernoulli.out": _bernoulli_out,
    "bernoulli_": aten.bernoulli_,
    "binomial": aten.binomial,
    "cauchy_": aten.cauchy_,
    "exponential_": aten.exponential_,
    "geometric_": aten.geometric_,
    "log_normal_": aten.log_normal_,
    "multinomial": aten.multinomial,
    "multinomial.out": _into_out(aten.multinomial),
    "native_dropout": native_dropout,
    "normal": aten.normal,
    "normal_": aten.normal_,
    "poisson": aten.poisson,
    "random_": aten.random_,
    "randperm": aten.randperm,
    "rrelu_with_noise": aten.rrelu_with_noise,
    "rrelu_with_noise.out": _into_out(aten.rrelu_with_noise),
    "rrelu_with_noise_": _rrelu_,
    "uniform_": aten.uniform_,
}
_UNFUSED_DROPOUTS = """dropout_ alpha_dropout alpha_dropout_ feature_dropout feature_dropout_
    feature_alpha_dropout feature_alpha_dropout_""".split()


@contextlib.contextmanager
def refusing(what: object) -> Iterator[None]:
    """A recipe refuses both what PyTorch does and what it cannot follow."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise refusal(what, error) from None


def stream_of(generator: torch.Generator | None, tensor: Tensor) -> samebits.torch.Generator:
    """What a draw on the tensor's device comes from."""
    if generator is None:
        index: int = tensor.get_device()
        return machine.current().generators[index].stream
    if (found := machine.cuda_generator(generator)) is None:
        raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")
    return found.stream


def generator_apart(args: Any, kwargs: dict[str, Any]) -> tuple[Any, Any, Any]:
    """A call's generator, which a schema puts after the positional arguments, and its others."""
    if args and isinstance(args[-1], machine.CpuGenerator):
        return args[-1], args[:-1], kwargs
    return kwargs.get("generator"), args, {k: v for k, v in kwargs.items() if k != "generator"}


def _sampling(op: Operator, sampler: Kernel | None) -> Kernel:
    def kernel(*args: Any, **kwargs: Any) -> Any:
        if sampler is None:
            raise refusal(op, "no recipe has its stream")
        generator, args, kwargs = generator_apart(args, kwargs)
        tensors = [each for each in (*args, *kwargs.values()) if isinstance(each, Tensor)]
        kernels.require_together(op, tensors)
        stream = stream_of(generator, max(tensors, key=Tensor.get_device))
        with refusing(op), private.without_autocast(), torch.no_grad():
            return sampler(*args, generator=stream, **kwargs)

    return kernel


def _guarding_cpu(op: Operator) -> Kernel:
    """The CPU's kernel would take a CudaGenerator for one of its own."""
    original = private.kernel(op, "CPU")

    def kernel(*args: Any, **kwargs: Any) -> Any:
        generator = generator_apart(args, kwargs)[0]
        if generator is not None and machine.cuda_generator(generator):
            raise RuntimeError("Expected a 'cpu' device type for generator but found 'cuda'")
        return original(*args, **kwargs)

    return kernel


def _unfused(name: str, x: Tensor, p: float, train: bool) -> Tensor:
    with refusing(f"aten.{name}"):
        return unfused_dropout(
            x,
            p,
            train,
            feature="feature" in name,
            alpha="alpha" in name,
            inplace=name.endswith("_"),
            draw=Tensor.bernoulli_,
            release=machine.current().release,
        )


def _erfinv(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """CUDA's, since libraries such as timm make their truncated normals with it."""
    if x.dtype == torch.float64 or not x.is_floating_point():
        return torch.erfinv(x, out=out)
    wide = x.detach().to(torch.float32, copy=True)
    evaluate = functools.partial(_core.evaluate, name="cuda.erfinv", rounds=10, threads=0)
    apply(evaluate, [wide.numpy()], "float32", [wide.numpy()])
    return wide.to(x.dtype) if out is None else aten.resized(out, x.shape).copy_(wide)


def trunc_normal_(original: Kernel) -> Kernel:
    """The installed release's Python may not be the replayed one's."""

    def draw(tensor: Tensor, *law: float, generator: Any = None) -> Any:
        if not tensor.is_cuda or torch.compiler.is_compiling():
            return original(tensor, *law, generator=generator)
        with refusing("nn.init.trunc_normal_"):
            return aten.trunc_normal_(tensor, *law, generator=stream_of(generator, tensor))

    return draw


def replace_composite(library: torch.library.Library, op: Operator, kernel: Kernel) -> None:
    """Above autograd, and below it for inference mode."""
    for key in f"Autograd{device.KEY}", device.KEY:
        private.implement(library, op, kernel, key)


def _kernels() -> Iterator[tuple[Operator, Kernel | None]]:
    """The random operators that a device has to supply, with their samplers."""
    for name, op in private.aten_operators().items():
        is_random = torch.Tag.nondeterministic_seeded in op.tags
        if is_random and any(private.has_kernel(op, key) for key in ("CPU", "CUDA")):
            yield op, _SAMPLERS.get(name) or _SAMPLERS.get(op.overloadpacket.__name__)


@functools.cache
def register_samplers() -> torch.library.Library:
    """For good, or a tensor that outlives its replay would draw from the CPU's kernels."""
    library = torch.library.Library("aten", "IMPL")
    for op, sampler in _kernels():
        private.implement(library, op, _sampling(op, sampler), device.KEY)
    return library


def register(library: torch.library.Library) -> None:
    register_samplers()
    for op, sampler in _kernels():
        if sampler and private.has_kernel(op, "CPU"):
            private.implement(library, op, _guarding_cpu(op), "CPU")
    for name in _UNFUSED_DROPOUTS:
        replace_composite(library, name, functools.partial(_unfused, name))
    for name, call in {
        "erfinv": _erfinv,
        "erfinv.out": _erfinv,
        "erfinv_": lambda x: _erfinv(x, out=x),
    }.items():
        kernel = kernels.on_cpu(private.operator(name), call)
        private.implement(library, name, kernel, device.KEY)
