"""The stand-in for CUDA: a device whose tensors lie in the CPU's memory and use its kernels."""

import functools
import math
import types
from typing import Any

import torch
from torch import Tensor

from samebits.torch._replay import kernels, layouts, machine, private
from samebits.torch._replay.private import Operator
from samebits.torch._replay.refusal import refusal

KEY = "PrivateUse1"

# Composites that would ask the device for kernels of its own, or cost several calls.
_WHOLE = """_convolution convolution convolution_backward copy_ _to_copy clone empty_like zeros_like
    ones_like""".split()
# Their kernels touch no element, and so serve any device. The keys are kinds of tensor.
_METADATA = {
    "": """as_strided view _reshape_alias unfold view_as_real view_as_complex is_set_to
        set_.source_Storage set_.source_Tensor _nested_view_from_buffer""",
    "NestedTensor": """values _nested_tensor_size _nested_tensor_strides
        _nested_tensor_storage_offsets""",
    "Sparse": """_indices _values indices values sparse_dim dense_dim _nnz is_coalesced _coalesced_
        _sparse_coo_tensor_with_dims _sparse_coo_tensor_with_dims_and_tensors empty.memory_format
        copy_sparse_to_sparse_""",
}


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


def _set(
    original: kernels.Kernel, tensor: Tensor, storage: Any, start: int, size: Any, strides: Any = ()
) -> Any:
    """The CPU's kernel would fail to grow the storage, and leave the tensor larger than that."""
    steps = (step * (n - 1) for n, step in zip(size, strides, strict=True))
    last = sum(steps) if strides else math.prod(size) - 1
    if all(size) and (start + last + 1) * tensor.itemsize > storage.nbytes():
        raise refusal("aten.set_", "a storage cannot grow")
    return original(tensor, storage, start, size, strides)


def _can_take_data(tensor: Tensor, data: Tensor) -> bool:
    """`parameter.data = ...` and Module.to may cross devices, as they do with CUDA."""
    return tensor.layout == data.layout and not (tensor.is_meta or data.is_meta)


def _copy_sparse(tensor: Tensor, source: Tensor, non_blocking: bool = False) -> Any:
    return private.kernel(private.operator("copy_sparse_to_sparse_"), "SparseCPU")(tensor, source)


def _foreign(op: Operator, *args: Any, **kwargs: Any) -> Any:
    """Runs an operator of another library, or one on nested or sparse tensors."""
    is_arithmetic = op.namespace == "aten" and torch.Tag.nondeterministic_seeded not in op.tags
    state = None if is_arithmetic else torch.get_rng_state()
    result = kernels.on_cpu(op)(*args, **kwargs)
    if state is not None and not state.equal(torch.get_rng_state()):
        raise refusal(op, "it draws in a kernel of its own")
    return result


def register_factories(library: torch.library.Library, key: str) -> None:
    """All other factories are composites of these."""
    for name in "empty.memory_format", "empty_strided", "tril_indices", "triu_indices":
        private.implement(library, name, kernels.factory(private.operator(name)), key)
    private.implement(library, "_efficientzerotensor", torch.ops.aten.zeros.default, key)


@functools.cache
def register() -> tuple[torch.library.Library, ...]:
    """Once for a process, so that a replay's tensors outlive it. The kernels last as long as what
    this returns."""
    private.register_backend(machine.STAND_IN, _BACKEND)
    aten, fallbacks = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
    for name, op in private.aten_operators().items():
        if name in _WHOLE or _is_arithmetic(op):
            private.implement(aten, name, kernels.on_cpu(op, layouts.as_on_cuda(name, op)), KEY)
    register_factories(aten, KEY)
    place = private.operator("set_.source_Storage_storage_offset")
    private.implement(aten, place, functools.partial(_set, private.kernel(place, "CPU")), KEY)
    private.implement(aten, "resize_", _resize, KEY)
    private.implement(aten, "set_", lambda tensor: tensor.set_(tensor.new_empty(0)), KEY)
    for key in KEY, f"Autograd{KEY}":
        private.implement(aten, "_has_compatible_shallow_copy_type", _can_take_data, key)
    for kind, names in _METADATA.items():
        fallbacks.fallback(private.never_compiled(_foreign), kind + KEY)
        for name in names.split():
            kernel = private.kernel(private.operator(name), f"{kind}CPU")
            private.implement(aten, name, kernel, kind + KEY)
    private.implement(aten, "copy_", _copy_sparse, f"Sparse{KEY}")
    return aten, fallbacks


def _is_arithmetic(op: Operator) -> bool:
    """Whether it computes in one kernel, and draws nothing."""
    if op.is_view or {torch.Tag.nondeterministic_seeded, torch.Tag.inplace_view} & {*op.tags}:
        return False
    if any(private.has_kernel(op, key) for key in ("CompositeImplicitAutograd", "BackendSelect")):
        return False
    if op.name().startswith("aten::_foreach_"):  # Its composite takes tensors of several devices.
        return False
    takes_number = torch.Tag.pointwise in op.tags and op.name().endswith(".Scalar")
    return takes_number or any(private.has_kernel(op, x) for x in ("CPU", "CUDA"))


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
