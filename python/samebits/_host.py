"""Arrays on any device, as arrays in the CPU's memory."""

import sys
from typing import Any

import numpy as np

from samebits import _core
from samebits._arrays import Array, is_tensor

__tracebackhide__ = True

_DLPACK_CPU = 1
_MOST_GAP_ELEMENTS = 2**20


def _downloaded(tensor: Any) -> Any:
    """Copies memory as it lies. That runs none of the device's kernels, which may be the ones under
    test, and keeps the strides, which a diagnosis may need."""
    torch = sys.modules["torch"]
    count = tensor.numel()
    span = 1 + sum((n - 1) * step for n, step in zip(tensor.shape, tensor.stride(), strict=True))
    if type(tensor) is not torch.Tensor or count == 0 or span > 2 * count + _MOST_GAP_ELEMENTS:
        return tensor.cpu()

    def toggled(view: Any) -> Any:
        view = view.conj() if tensor.is_conj() else view
        return torch._neg_view(view) if tensor.is_neg() else view

    memory = toggled(tensor).as_strided((span,), (1,)).cpu()
    return toggled(memory.as_strided(tensor.shape, tensor.stride()))


def on_host(array: Any, name: str) -> Array:
    """A NumPy array or a BFloat16Array. One that is on the CPU already is not copied."""
    if is_tensor(array):
        array = array if array.device.type == "cpu" else _downloaded(array.detach())
    elif hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] != _DLPACK_CPU:
        array = array.get() if hasattr(array, "get") else np.asarray(array)  # CuPy, or JAX.
    return _core.as_array(array, name)


def place_of(array: object) -> Any:
    """A tensor's device, and None for any other array."""
    return array.device if is_tensor(array) else None  # type: ignore[attr-defined]
