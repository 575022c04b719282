"""The tensor types of older programs, such as `torch.cuda.FloatTensor`."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from samebits.torch._replay import machine
from samebits.torch._replay.private import Patch, TensorBase

_KINDS = "BFloat16 Bool Byte Char Double Float Half Int Long Short".split()


class _CudaType(type):
    is_cuda, is_sparse = True, False

    @property
    def dtype(cls) -> torch.dtype:
        return getattr(torch, cls.__name__).dtype

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, Tensor) and value.is_cuda and value.dtype == cls.dtype

    def __call__(cls, *args: Any, device: Any = None) -> Tensor:
        if args and isinstance(args[0], cls):
            return args[0].view_as(args[0])
        return getattr(torch, cls.__name__)(*args).cuda(device)


_TYPES = {
    f"torch.cuda.{kind}Tensor": _CudaType(f"{kind}Tensor", (), {"__module__": "torch.cuda"})
    for kind in _KINDS
}


def _type(tensor: Tensor, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
    if dtype is None:
        return TensorBase.type(tensor).replace(machine.STAND_IN, "cuda")
    if isinstance(kind := _TYPES.get(dtype, dtype), _CudaType):
        return tensor.to(tensor.device if tensor.is_cuda else "cuda", kind.dtype)
    return TensorBase.type(tensor, dtype, *args, **kwargs)


def patches(stack: contextlib.ExitStack) -> Iterator[Patch]:
    set_type = torch.set_default_tensor_type
    originals = {kind: getattr(torch.cuda, kind.__name__) for kind in _TYPES.values()}

    def set_default_type(t: Any) -> None:
        if original := originals.get(_TYPES.get(t, t)):
            stack.callback(set_type, torch.empty(0, device="cpu").type())
        set_type(original or t)

    yield Tensor, "type", _type
    yield torch, "set_default_tensor_type", set_default_type
    yield from ((torch.cuda, kind.__name__, kind) for kind in _TYPES.values())
