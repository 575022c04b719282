"""PyTorch draws in the order of a tensor's memory, so a call on one of its tensors follows that."""

import contextlib
import functools
import itertools
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from samebits import _core
from samebits._arrays import is_tensor, stored, writable
from samebits._inputs import Inputs, arrays_of

order_of = functools.cache(_core.order_of)


def placement_of(x: Any) -> dict[str, Any]:
    """The parameters that say how a dropout's input lies in memory, if it is PyTorch's."""
    if not is_tensor(x):
        return {}
    return {"strides": x.stride(), "storage_offset": x.storage_offset()}


def _is_in_row_major_order(tensor: Any) -> bool:
    strides = [step for size, step in zip(tensor.shape, tensor.stride(), strict=True) if size > 1]
    return tensor.numel() == 0 or strides == sorted(strides, reverse=True)


def _shared_order(out: Any, inputs: Inputs) -> list[int]:
    """The dense strides by which `out.bernoulli_(p)` goes through both tensors. Its rearrangeDims
    swaps two dimensions if that helps one tensor and does not harm the other."""
    operands = [out.stride()]
    for array in arrays_of(inputs).values():
        if array.size != out.numel() or array.ndim == out.ndim:
            operands.append(np.broadcast_to(stored(array), out.shape).strides)
        else:
            operands.append(stored(array).reshape(out.shape).strides)
    order = [dim for dim in range(out.ndim) if out.shape[dim] > 1]
    for i, j in itertools.combinations(range(len(order)), 2):
        rises = [each[order[j]] - each[order[i]] for each in operands]
        if max(rises) > 0 and min(rises) >= 0:
            order[i], order[j] = order[j], order[i]
    strides, stride = [1] * out.ndim, 1
    for dim in reversed(order):
        strides[dim], stride = stride, stride * out.shape[dim]
    return strides


def memory_order_for(name: str, shape: tuple[int, ...], out: Any, inputs: Inputs) -> dict[str, Any]:
    """The parameters that a call's tensors stand for. `shape` is the whole tensor's."""
    order = order_of(name)
    x: Any = inputs.get("x") if order == "input" and isinstance(inputs, Mapping) else None
    if is_tensor(x) and x.shape == shape:
        return placement_of(x)
    if not is_tensor(out) or out.is_contiguous():
        return {}
    writable(out)
    if out.shape != shape:
        if _is_in_row_major_order(out):
            return {}
        raise ValueError(
            f"out is not row-major, and its shape {tuple(out.shape)} is not the whole tensor's, "
            f"{shape}: give that tensor's strides"
        )
    if order == "input":  # The result has the input's order, and never has gaps.
        return {"strides": sys.modules["torch"].empty_like(out, device="meta").stride()}
    if order == "both":
        with contextlib.suppress(ValueError):  # The recipe says why the input does not fit.
            return {"strides": _shared_order(out, inputs)}
    return {"strides": out.stride()}
