"""Attention, recurrent layers and group norm, whose composites choose by the device."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, bias

from samebits.torch._replay import device, draws, kernels, machine, private
from samebits.torch._replay.refusal import refusal
from samebits.torch.aten._attention import BACKENDS, Attention, attention_mask
from samebits.torch.aten._dropout import is_before

_NAMES = {
    int(SDPBackend.CUDNN_ATTENTION): "cudnn",
    int(SDPBackend.FLASH_ATTENTION): "flash",
    int(SDPBackend.EFFICIENT_ATTENTION): "efficient",
    int(SDPBackend.MATH): "math",
}
FUSED = "cudnn", "flash", "efficient"
_RECURRENT = """gru.data gru.input gru_cell lstm.data lstm.input lstm_cell rnn_relu.data
    rnn_relu.input rnn_tanh.data rnn_tanh.input""".split()


def _on_cpu(function: Any, *args: Any, **kwargs: Any) -> Any:
    """Autograd follows the copies."""
    with private.without_autocast():
        result = function(*kernels.mapped(args, Tensor.cpu), **kwargs)
        return kernels.mapped(result, lambda x: x.to(args[0].device))


def _backend_of(call: Attention) -> str:
    """select_sdp_backend (PyTorch 2.11), which follows the order that `sdpa_kernel` may set."""
    gpu = machine.current()
    where = {"gpu": gpu.gpu, "torch": gpu.release}
    # Which releases before 2.11 take cuDNN depends on the build, and only its mask differs.
    among = [x for x in BACKENDS if x != "cudnn" or call.p or not is_before(gpu.release, "2.11")]
    choice = call.backend(among, **where)
    if not gpu.has_attended and gpu.properties.major in (9, 10):
        # The first call puts cuDNN first, whatever order was set.
        private.set_attention_order([*_NAMES, int(SDPBackend.OVERRIDEABLE)])
    gpu.has_attended = True
    order = [_NAMES[number] for number in private.attention_order() if number in _NAMES]
    for preferred in order[: order.index(choice)]:
        with contextlib.suppress(ValueError):
            return call.backend([x for x in among if x == preferred], **where)
    return choice


def _attention(*args: Any, **kwargs: Any) -> Tensor:
    with draws.refusing("aten.scaled_dot_product_attention"), private.without_autocast():
        call = Attention(*args, **kwargs)
        kernels.require_together("attention", args)
        backend = _backend_of(call)
        if call.p == 0 and torch.backends.cuda.math_sdp_enabled():  # Then the CPU takes any call.
            out = _on_cpu(functional.scaled_dot_product_attention, *args, **kwargs)
        elif call.p == 0 or backend == "math":
            out = call.dropping(lambda weights: functional.dropout(weights, call.p))
        else:
            keep = mask_operator(backend)(call.query.detach(), call.key.detach(), call.p)
            out = call.keeping(backend, keep)
        return call.laid_out(backend, out)


def _unbatched(original: kernels.Kernel, *args: Any, **kwargs: Any) -> Any:
    """vmap would take ATen's composite, which knows only the math backend here."""
    if args[0].is_cuda and Attention(*args, **kwargs).p > 0:
        raise refusal("aten.scaled_dot_product_attention", "its dropout under vmap is not followed")
    return original(*args, **kwargs)


def mask_operator(backend: str) -> Any:
    return getattr(torch.ops.samebits, f"_scaled_dot_product_{backend}_attention")


def _mask(backend: str, query: Tensor, key: Tensor, p: float) -> Tensor:
    stream, capability = draws.stream_of(None, query), machine.current().capability
    return attention_mask(backend, query, key, p, generator=stream, capability=capability)


def _empty_mask(query: Tensor, key: Tensor, p: float) -> Tensor:
    return query.new_empty((*query.shape[:-1], key.shape[-2]), dtype=torch.bool)


@functools.cache
def define_masks() -> torch.library.Library:
    """Each mask is an operator, so that a compiled graph and a trace can hold it."""
    library = torch.library.Library("samebits", "FRAGMENT")
    for backend in FUSED:
        name = f"_scaled_dot_product_{backend}_attention"
        library.define(
            f"{name}(Tensor query, Tensor key, float dropout_p) -> Tensor",
            tags=[torch.Tag.nondeterministic_seeded],
        )
        private.implement(library, name, functools.partial(_mask, backend), device.KEY)
        library.impl(name, _empty_mask, "Meta")
    return library


def _recurrent(op: private.Operator, *args: Any) -> Any:
    named = dict(zip((each.name for each in private.schema(op).arguments), args, strict=False))
    kernels.require_together(op, args)
    if named.get("train") and named["dropout"] > 0 and named["num_layers"] > 1:
        raise refusal(op, "cuDNN does not publish the mask of the dropout between layers")
    if torch.is_autocast_enabled("cuda") and "train" in named and torch.backends.cudnn.enabled:
        # Autocast runs cuDNN's layers in float16, whichever dtype it was given.
        args = kernels.cast(args, (torch.float32, torch.bfloat16), torch.float16)
    return _on_cpu(op, *args)


def _group_norm(x: Tensor, *args: Any) -> Any:
    """CUDA keeps the channels last only from 2.15 on."""
    is_row_major = is_before(machine.current().release, "2.15")
    return torch.ops.aten.group_norm.default.decompose(x.contiguous() if is_row_major else x, *args)


def _takes(backend: str, params: Any, debug: bool = False) -> bool:
    tensors = params.query, params.key, params.value, params.attn_mask
    call = Attention(*tensors, params.dropout, params.is_causal, enable_gqa=params.enable_gqa)
    gpu = machine.current()
    with contextlib.suppress(ValueError):
        call.backend([backend], gpu=gpu.gpu, torch=gpu.release)
        return bool(params.query.is_cuda)
    return False


def patches() -> Iterator[private.Patch]:
    yield from private.attention_patches(_takes)
    # Without dropout it may take its dense path, where with it the fused operators are refused.
    for name in "flash", "efficient":
        yield bias, f"can_use_{name}_attention", lambda x, name=name: x.dropout and _takes(name, x)


@contextlib.contextmanager
def keeping_attention_order() -> Iterator[None]:
    order = private.attention_order()
    try:
        yield
    finally:
        private.set_attention_order(order)


def register(library: torch.library.Library) -> None:
    define_masks()
    draws.replace_composite(library, "group_norm", _group_norm)
    attention, batched = private.operator("scaled_dot_product_attention"), "FuncTorchVmapMode"
    draws.replace_composite(library, attention, _attention)
    unbatched = functools.partial(_unbatched, private.kernel(attention, batched))
    private.implement(library, attention, unbatched, batched)
    for op in map(private.operator, _RECURRENT):
        draws.replace_composite(library, op, functools.partial(_recurrent, op))
