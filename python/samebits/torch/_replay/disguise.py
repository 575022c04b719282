"""To Python the stand-in device is CUDA: what a program asks for, and what it is told."""

import functools
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.cuda.nccl
from torch import Tensor

from samebits.torch._replay import device, machine, private
from samebits.torch._replay.private import Operator, Patch, StorageBase, TensorBase
from samebits.torch._replay.refusal import refusal, refuser

_PINNING = """arange as_tensor empty empty_like empty_strided eye full full_like linspace ones
    ones_like rand rand_like randint randn randn_like randperm tensor zeros
    zeros_like""".split()
_pinned: weakref.WeakSet[torch.UntypedStorage] = weakref.WeakSet()


def _to(op: Operator, tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """ATen would ask CUDA for its current device, and copy a tensor that is there already."""
    if args:
        args = machine.stand_in(args[0]), *args[1:]
    elif kwargs.get("device"):
        kwargs["device"] = machine.stand_in(kwargs["device"])
    return op.decompose(tensor, *args, **kwargs)


def _pin(tensor: Tensor) -> Tensor:
    if not tensor.is_cpu:
        raise RuntimeError(f"cannot pin '{tensor.type()}': only dense CPU tensors can be pinned")
    _pinned.add(tensor.untyped_storage())
    return tensor


@functools.cache
def _pinning(name: str) -> Callable[..., Tensor]:
    """The CPU's allocator would ask CUDA's, and no kernel comes before it."""
    factory = getattr(torch, name)

    def make(*args: Any, pin_memory: bool | None = False, **kwargs: Any) -> Tensor:
        tensor = factory(*args, **kwargs)
        return _pin(tensor) if pin_memory else tensor

    make.__name__, make.__doc__ = name, factory.__doc__
    private.alias_factory(name, make)
    return make


def _cuda(tensor: Tensor, device: Any = None, *args: Any, **kwargs: Any) -> Any:
    """PyTorch takes a number for a device of the accelerator, which is the stand-in."""
    device = machine.shown(torch.device("cuda" if device is None else device))
    return TensorBase.cuda(tensor, device, *args, **kwargs)


def _new_storage(cls: type, *args: Any, device: Any = None, **kwargs: Any) -> Any:
    """The stand-in has no allocator but its factories."""
    if device is None or torch.device(device).type != "cuda":
        return StorageBase.__new__(cls, *args, **kwargs | ({"device": device} if device else {}))
    values = StorageBase.__new__(cls, *args, **kwargs)
    return torch.empty(0, dtype=torch.uint8, device="cpu").set_(values).to(device).untyped_storage()


def _resize_storage(storage: Any, size: int) -> Any:
    if storage.device.type == "cuda":
        raise refusal("UntypedStorage.resize_", "a storage cannot change its size")
    return StorageBase.resize_(storage, size)


def register(library: torch.library.Library) -> None:
    device.register_factories(library, "CUDA")
    for name in "to.device", "to.dtype_layout":
        for key in "CPU", "AutogradCPU", device.KEY, f"Autograd{device.KEY}":
            private.implement(library, name, functools.partial(_to, private.operator(name)), key)
    private.implement(
        library, "_pin_memory", lambda tensor, device=None: _pin(tensor.clone()), "CPU"
    )
    private.implement(
        library, "is_pinned", lambda x, device=None: x.untyped_storage() in _pinned, "CPU"
    )


def patches(gpu: machine.Machine) -> Iterator[Patch]:
    yield from private.runtime_patches(gpu, machine.Generator, machine.shown)
    yield torch, "Generator", machine.Generator
    yield from ((torch, name, _pinning(name)) for name in _PINNING)

    device_of, storage_device_of = TensorBase.device.__get__, StorageBase.device.__get__
    yield Tensor, "device", property(lambda tensor: machine.shown(device_of(tensor)))
    yield Tensor, "is_cuda", property(lambda tensor: tensor.device.type == "cuda")
    yield Tensor, "cuda", _cuda
    yield Tensor, "record_stream", lambda tensor, stream: None
    yield Tensor, "__cuda_array_interface__", property(_no_interface)
    yield torch.UntypedStorage, "device", property(lambda x: machine.shown(storage_device_of(x)))
    yield torch.UntypedStorage, "resize_", _resize_storage
    yield torch.UntypedStorage, "__new__", staticmethod(_new_storage)

    yield torch.cuda, "default_generators", gpu.generators
    yield torch.cuda, "mem_get_info", lambda device=None: (gpu.properties.total_memory,) * 2
    yield torch.accelerator, "get_memory_info", torch.cuda.mem_get_info
    yield torch.cuda, "memory_stats", lambda device=None: defaultdict(int)
    yield torch.cuda, "memory_summary", lambda *_, **__: "A replayed GPU's memory is not counted."
    yield torch.cuda, "can_device_access_peer", lambda device, peer: device != peer
    yield torch.cuda.nccl, "is_available", lambda tensors: False
    for name in "mark", "range_push", "range_pop":
        yield torch.cuda.nvtx, name, lambda *_: 0
    for module in torch.cuda, torch.cuda.streams:
        yield module, "Stream", machine.Stream
        yield module, "Event", machine.Event
    yield torch.backends.cudnn, "is_acceptable", lambda tensor: False
    no_graphs = refuser("torch.cuda.CUDAGraph", "a graph's kernels are not captured")
    yield torch.cuda.CUDAGraph, "__new__", staticmethod(no_graphs)


def _no_interface(tensor: Tensor) -> None:
    raise AttributeError("a replayed GPU's memory is the CPU's, and has no CUDA array interface")
