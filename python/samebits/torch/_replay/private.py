"""All that the replay uses of PyTorch's private API, under names of its own."""

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

import torch

# An overload in torch.ops.
Operator: TypeAlias = Any
# An object, the name of an attribute, and what to put there.
Patch: TypeAlias = tuple[Any, str, Any]

from_dlpack = torch._C._from_dlpack
negated = torch._neg_view
without_autocast = torch._C._DisableAutocast
attention_order = torch._C._get_sdp_priority_order
set_attention_order = torch._C._set_sdp_priority_order
TensorBase = torch._C.TensorBase
StorageBase = torch._C.StorageBase


def register_backend(name: str, module: object) -> None:
    """Takes the device type PrivateUse1 for the rest of the process."""
    if (taken := torch._C._get_privateuse1_backend_name()) != "privateuseone":
        raise RuntimeError(f"replay needs PyTorch's one spare device type, and {taken!r} has it")
    accelerator = torch._C._accelerator_getAccelerator()
    torch.utils.backend_registration._setup_privateuseone_for_python_backend(name, module)
    torch._C._accelerator_getAccelerator = lambda: accelerator


def operator(name: str) -> Operator:
    """`name` is such as "add.Tensor"."""
    packet, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet), overload or "default")


@functools.cache
def aten_operators() -> dict[str, Operator]:
    names = (each.partition("::") for each in torch._C._dispatch_get_all_op_names())
    return {name: operator(name) for space, _, name in names if space == "aten"}


def has_kernel(op: Operator, key: str) -> bool:
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), key))


def has_python_kernel(op: Operator, key: str) -> bool:
    return f"{op.name().replace('::', '/')}/{key}" in torch.library._impls


def schema(op: Operator) -> Any:
    return op._schema


def dispatcher(op: Operator) -> Callable[..., Any]:
    """`op`, less one Python frame."""
    return op._op  # type: ignore[no-any-return]


def kernel(op: Operator, key: str) -> Callable[..., Any]:
    """What `op` runs for a dispatch key now, whatever is registered later."""
    keys = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, key))
    return functools.partial(torch.library.get_kernel(op, key).call_boxed, keys)


def library(namespace: str, kind: str = "IMPL") -> AbstractContextManager[torch.library.Library]:
    return torch.library._scoped_library(namespace, kind)


def dispatched_as(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """An alias that takes the kernels of `device`, though it stays where it is."""
    return torch.Tensor._make_subclass(torch.Tensor, tensor, device_for_backend_keys=device)


def address_of(generator: torch.Generator) -> int:
    """A kernel gets another Python object for the same generator."""
    return int(generator._cdata)


def earlier_seedings() -> Iterator[Callable[[], None]]:
    """Those that PyTorch has put off until CUDA starts."""
    return (each[0] for each in torch.cuda._lazy_seed_tracker.get_calls() if each)


class _SameThreadEngine:
    """Autograd has a thread for the first device of a Python backend, and none for the others."""

    def __init__(self) -> None:
        self._engine = torch.autograd.Variable._execution_engine

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def run_backward(self, *args: Any, **kwargs: Any) -> Any:
        with torch.autograd.set_multithreading_enabled(False):
            return self._engine.run_backward(*args, **kwargs)


def runtime_patches(machine: Any, generator_type: type) -> Iterator[Patch]:
    """The bindings beneath `torch.cuda` and `torch.accelerator`, whose Python then runs as it is."""
    yield torch.autograd.Variable, "_execution_engine", _SameThreadEngine()
    yield torch.cuda, "_initialized", True
    yield torch.cuda, "_cached_device_count", len(machine.generators)
    yield torch.cuda, "_get_device_properties", lambda index: machine.properties
    yield torch.cuda, "_exchange_device", machine.exchange_device
    yield torch.cuda, "_maybe_exchange_device", machine.exchange_device
    yield torch._C, "Generator", generator_type
    yield torch._C, "_accelerator_getAccelerator", lambda: torch.device("cuda")
    for name, binding in {
        "_cuda_getDeviceCount": lambda: len(machine.generators),
        "_cuda_getDevice _accelerator_getDeviceIndex": machine.current_device,
        "_cuda_setDevice _accelerator_setDeviceIndex _accelerator_exchangeDevice "
        "_accelerator_maybeExchangeDevice": machine.exchange_device,
        "_cuda_memoryStats _accelerator_getDeviceStats": lambda index: {},
        "_cuda_isCurrentStreamCapturing _accelerator_isAllocatorInitialized": lambda: False,
        "_cuda_synchronize _accelerator_synchronizeDevice _cuda_emptyCache _cuda_ipc_collect "
        "_cuda_resetPeakMemoryStats _cuda_resetAccumulatedMemoryStats _accelerator_resetPeakStats "
        "_accelerator_resetAccumulatedStats _cuda_setMemoryFraction _cuda_sleep "
        "_cuda_clearCublasWorkspaces": lambda *_: None,
    }.items():
        yield from ((torch._C, each, binding) for each in name.split())
    yield torch.cuda.graphs, "_cuda_isCurrentStreamCapturing", lambda: False


def around_trunc_normal(wrap: Callable[[Any], Any]) -> Patch:
    """Libraries keep their own references to `nn.init.trunc_normal_`, which calls this."""
    return torch.nn.init, "_no_grad_trunc_normal_", wrap(torch.nn.init._no_grad_trunc_normal_)


def remember_factories() -> None:
    """A default device applies to the functions that this finds first."""
    import torch.utils._device

    torch.utils._device._device_constructors()
