"""One piece of memory, seen as a tensor of the CPU or of the stand-in device."""

from typing import Any

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from samebits import _core
from samebits.torch._replay import private
from samebits.torch._replay.refusal import refusal

# In DLPack's numbering.
_CPU, _EXTENSION = 1, 12

_relabelled, _from_dlpack, _index_of = _core.relabelled, private.from_dlpack, Tensor.get_device


def _moved(tensor: Tensor, kind: int, index: int) -> Tensor:
    try:
        alias = _from_dlpack(_relabelled(to_dlpack(tensor), kind, index))
    except (BufferError, RuntimeError):
        if tensor.is_nested or tensor.is_sparse:
            return private.rebuilt(tensor, lambda part: _moved(part, kind, index))
        raise refusal(
            f"a tensor of {tensor.layout} and {tensor.dtype}", "it has no alias"
        ) from None
    # DLPack has no place for these flags.
    if tensor.is_conj():
        alias = alias.conj()
    return private.negated(alias) if tensor.is_neg() else alias


def lent(values: Any, indices: set[int]) -> list[Any]:
    """An operator's arguments, on the CPU. `indices` gets their devices, with -1 for the CPU."""
    aliases = []
    for value in values:
        if isinstance(value, Tensor):
            if (index := _index_of(value)) >= 0:
                indices.add(index)
                value = _moved(value, _CPU, 0)
            elif value.ndim > 0:
                indices.add(index)
        elif type(value) is list and value and type(value[0]) is not int:
            value = lent(value, indices)
        aliases.append(value)
    return aliases


def owned(result: Any, index: int) -> Any:
    """An operator's result, on the device `index`."""
    if isinstance(result, Tensor):
        return _moved(result, _EXTENSION, index)
    if isinstance(result, tuple | list):
        return type(result)([owned(each, index) for each in result])
    return result
