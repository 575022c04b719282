"""The stand-in for CUDA: a device whose tensors lie in the CPU's memory and use its kernels."""

import functools
import types
from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any

import torch
from torch import Tensor

from samebits.torch._replay import layouts, machine, private
from samebits.torch._replay.memory import lent, moved
from samebits.torch._replay.private import Operator
from samebits.torch._replay.refusal import refusal

NAME, KEY = "samebits", "PrivateUse1"
CPU = torch.device("cpu")
_SIXTEEN_BITS = torch.float16, torch.bfloat16

# Composites that would ask the device for kernels of its own, or cost several calls.
_WHOLE = """_convolution convolution convolution_backward copy_ _to_copy clone empty_like zeros_like
    ones_like""".split()
# Their kernels touch no element, and so serve any device. The keys are kinds of tensor.
_METADATA = {
    "": """as_strided view _reshape_alias unfold view_as_real view_as_complex is_set_to
        set_.source_Storage set_.source_Storage_storage_offset set_.source_Tensor
        _nested_view_from_buffer""",
    "NestedTensor": """values _nested_tensor_size _nested_tensor_strides
        _nested_tensor_storage_offsets""",
    "Sparse": """_indices _values indices values sparse_dim dense_dim _nnz is_coalesced _coalesced_
        _sparse_coo_tensor_with_dims _sparse_coo_tensor_with_dims_and_tensors empty.memory_format
        copy_sparse_to_sparse_""",
}
# On a GPU too, they take tensors from the CPU or from several devices.
_MIXING = """copy_ _to_copy index _unsafe_index index_put_ _index_put_impl_ _ctc_loss
    _ctc_loss_backward _foreach_copy_ _foreach_addcdiv _foreach_addcdiv_ _foreach_addcmul
    _foreach_addcmul_""".split()


def _index_of(device: torch.device) -> int:
    """-1 unless it is CUDA or the stand-in."""
    if device.type not in ("cuda", NAME):
        return -1
    return machine.machines[-1].index_of(device) if machine.machines else device.index or 0


def stand_in(device: torch.device) -> torch.device:
    return device if (index := _index_of(device)) < 0 else torch.device(NAME, index)


def _require_one_device(op: Operator, devices: int, written: Any) -> None:
    name = op.overloadpacket.__name__
    is_into_cpu = isinstance(written, Tensor) and written.is_cpu and name != "copy_"
    if is_into_cpu or (devices.bit_count() > 1 and name not in _MIXING):
        bits = (bit for bit in range(devices.bit_length()) if (devices | is_into_cpu) >> bit & 1)
        names = " and ".join(f"cuda:{bit - 1}" if bit else "cpu" for bit in bits)
        raise RuntimeError(f"Expected all tensors to be on the same device, but {op} got {names}")


def _retried(op: Operator, error: RuntimeError, args: Any, kwargs: dict[str, Any]) -> Any:
    """A call that fails on the CPU and need not on a GPU."""
    parameters = zip(private.schema(op).arguments, args, strict=False)
    if any(str(each.type) == "Tensor" and isinstance(x, Number) for each, x in parameters):
        # ATen had wrapped a number as a tensor, and another overload takes it as it is.
        return op.overloadpacket(*args, **kwargs)
    if not isinstance(error, NotImplementedError):
        raise error
    narrow = [x.dtype for x in args if isinstance(x, Tensor) and x.dtype in _SIXTEEN_BITS]
    if not narrow or private.schema(op).is_mutable:
        raise refusal(op, f"the CPU has no such kernel ({str(error).split('. ')[0]})") from None
    result = op(*cast(args, narrow, torch.float32), **kwargs)
    return cast(result, [torch.float32], narrow[0])


def cast(value: Any, dtypes: Sequence[torch.dtype], to: torch.dtype) -> Any:
    """Converts the tensors in `value` that have one of `dtypes`."""
    if isinstance(value, tuple | list):
        return type(value)(cast(each, dtypes, to) for each in value)
    return value.to(to) if isinstance(value, Tensor) and value.dtype in dtypes else value


def _signed_like(alias: Any, value: Any) -> Any:
    """DLPack has no place for a lazy negation, which a few operators take as it is."""
    is_lost = isinstance(value, Tensor) and value.is_neg() and not alias.is_neg()
    return private.negated(alias) if is_lost else alias


def on_cpu(op: Operator, call: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """The kernel that runs `op`, or in its place `call`, on the CPU."""
    call, schema = call or private.dispatcher(op), private.schema(op)
    outs = [each.name for each in schema.arguments if each.is_out]
    is_in_place = bool(schema.returns and schema.returns[0].alias_info and not outs)
    follows_first = is_in_place or "index" in schema.name
    has_named_tensors = any(x.kwarg_only and "Tensor" in str(x.type) for x in schema.arguments)
    takes_negations = private.has_kernel(op, "Negative")

    def kernel(*args: Any, **kwargs: Any) -> Any:
        given, devices = lent(args)
        named = kwargs
        if has_named_tensors:
            named, others = _lent_keywords(kwargs, outs)
            devices |= others
        index = devices.bit_length() - 2
        if "device" in kwargs and (index := _index_of(kwargs["device"])) >= 0:
            named |= {"device": CPU, "pin_memory": None}
        if devices & (devices - 1) or (follows_first and given[0] is args[0]):
            _require_one_device(op, devices, args[0] if follows_first else None)
        if takes_negations:
            given = tuple(map(_signed_like, given, args))
        try:
            if torch.is_autocast_enabled("cpu"):
                with private.without_autocast():
                    result = call(*given, **named)
            else:
                result = call(*given, **named)
        except RuntimeError as error:
            result = _retried(op, error, given, named)
        if is_in_place:
            if args[0].is_sparse:  # It has new indices and values.
                torch.ops.aten.copy_sparse_to_sparse_(args[0], moved(result, index))
            return args[0]
        if not outs:
            return result if index < 0 else moved(result, index)
        for name in outs:
            if isinstance(named[name], Tensor) and named[name].shape != kwargs[name].shape:
                kwargs[name].set_(moved(named[name], index))
        written = tuple(kwargs[name] for name in outs)
        return None if result is None else written[0] if len(outs) == 1 else written

    return kernel


def _lent_keywords(kwargs: dict[str, Any], outs: list[str]) -> tuple[dict[str, Any], int]:
    values, devices = lent(list(kwargs.values()))
    named = dict(zip(kwargs, values, strict=True))
    for name in outs:  # Lent memory cannot grow.
        if isinstance(named[name], Tensor) and named[name].numel() == 0:
            named[name] = named[name].new_empty(named[name].shape)
    return named, devices


def _factory(op: Operator) -> Callable[..., Tensor]:
    make = private.dispatcher(op)

    def kernel(*args: Any, device: torch.device, pin_memory: Any = None, **kwargs: Any) -> Tensor:
        return moved(make(*args, device=CPU, **kwargs), _index_of(device))

    return kernel


def _resize(tensor: Tensor, size: list[int], *, memory_format: Any = None) -> Tensor:
    needed = (tensor.storage_offset() + torch.Size(size).numel()) * tensor.itemsize
    if needed > (storage := tensor.untyped_storage()).nbytes():
        grown = tensor.new_empty(needed, dtype=torch.uint8).untyped_storage()
        grown[: storage.nbytes()].copy_(storage)
        tensor.set_(grown, tensor.storage_offset(), tensor.shape, tensor.stride())
    if memory_format is not None or list(tensor.shape) != size:
        layout = torch.empty(size, device="meta", memory_format=memory_format)
        tensor.set_(tensor.untyped_storage(), tensor.storage_offset(), size, layout.stride())
    return tensor


def _foreign(op: Operator, *args: Any, **kwargs: Any) -> Any:
    """Runs an operator of another library, or one on nested or sparse tensors."""
    if op.namespace != "aten" and private.has_python_kernel(op, "CUDA"):
        return private.kernel(op, "CUDA")(*args, **kwargs)
    state = torch.get_rng_state()
    result = on_cpu(op)(*args, **kwargs)
    if not state.equal(torch.get_rng_state()):
        torch.set_rng_state(state)
        raise refusal(op, "it draws in a kernel of its own")
    return result


def register_factories(library: torch.library.Library, key: str) -> None:
    """All other factories are composites of these."""
    for name in "empty.memory_format", "empty_strided", "tril_indices", "triu_indices":
        private.implement(library, name, _factory(private.operator(name)), key)
    private.implement(library, "_efficientzerotensor", torch.ops.aten.zeros.default, key)


@functools.cache
def register() -> tuple[torch.library.Library, ...]:
    """Once for a process, so that a replay's tensors outlive it. The kernels last as long as what
    this returns."""
    private.register_backend(NAME, _BACKEND)
    aten, fallbacks = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
    for name, op in private.aten_operators().items():
        if name in _WHOLE or _is_arithmetic(op):
            private.implement(aten, name, on_cpu(op, layouts.as_on_cuda(name, op)), KEY)
    register_factories(aten, KEY)
    private.implement(aten, "resize_", _resize, KEY)
    private.implement(aten, "set_", lambda tensor: tensor.set_(tensor.new_empty(0)), KEY)
    # It lets `parameter.data = ...` and Module.to cross devices, as they do with CUDA.
    for key in KEY, f"Autograd{KEY}":
        private.implement(
            aten,
            "_has_compatible_shallow_copy_type",
            lambda a, b: a.layout == b.layout and not (a.is_meta or b.is_meta),
            key,
        )
    for kind, names in _METADATA.items():
        fallbacks.fallback(private.never_compiled(_foreign), kind + KEY)
        for name in names.split():
            kernel = private.kernel(private.operator(name), f"{kind}CPU")
            private.implement(aten, name, kernel, kind + KEY)
    fallbacks.fallback(torch.library.fallthrough_kernel, f"Autocast{KEY}")
    return aten, fallbacks


def _is_arithmetic(op: Operator) -> bool:
    """Whether it computes in one kernel, and draws nothing."""
    if op.is_view or {torch.Tag.nondeterministic_seeded, torch.Tag.inplace_view} & {*op.tags}:
        return False
    if any(private.has_kernel(op, key) for key in ("CompositeImplicitAutograd", "BackendSelect")):
        return False
    return torch.Tag.pointwise in op.tags or any(private.has_kernel(op, x) for x in ("CPU", "CUDA"))


# What PyTorch asks of a backend's module. Programs ask torch.cuda.
_BACKEND = types.SimpleNamespace(
    is_available=lambda: False,
    is_initialized=lambda: True,
    device_count=lambda: 0,
    current_device=lambda: torch.cuda.current_device() if machine.machines else 0,
    manual_seed_all=lambda seed: None,
    _is_in_bad_fork=lambda: False,
    _lazy_init=lambda: None,  # Or each new tensor would look for it again.
)
