"""The tensors that a recipe reads, such as each element's probability."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from samebits import _core
from samebits._arrays import Array, name_of, stored

Inputs: TypeAlias = Mapping[str, Any] | None


def _is_untyped(value: Any) -> bool:
    return isinstance(value, int | float | list | tuple) and not isinstance(value, np.generic)


def _array_of(value: Any, title: str, convert: Callable[[Any, str], Array]) -> Array:
    if not _is_untyped(value):
        return convert(value, title)
    try:
        return np.array(value, np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{title} must be an array of real numbers: {error}") from None


def arrays_of(
    inputs: Inputs, convert: Callable[[Any, str], Array] = _core.as_array
) -> dict[str, Array]:
    """Python's numbers and lists become float64, which holds them as they are."""
    if inputs is None:
        return {}
    if not isinstance(inputs, Mapping):
        raise TypeError(f"inputs must map names to arrays, and is a {type(inputs).__name__}")
    return {name: _array_of(value, f"the input {name}", convert) for name, value in inputs.items()}


def apart_from(out: Array, arrays: dict[str, Array]) -> dict[str, Array]:
    """With a copy of any that filling `out` might overwrite, as in `p.bernoulli_(p)`."""

    def apart(array: Array) -> Array:
        if not np.may_share_memory(stored(array), stored(out)):
            return array
        return np.array(array)  # This widens bfloat16, exactly.

    return {name: apart(array) for name, array in arrays.items()}


def shape_for(arrays: dict[str, Array]) -> tuple[int, ...]:
    """The shape of the tensor where nothing else gives one."""
    shapes = [array.shape for array in arrays.values()]
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:  # One may be flat, and otherwise the recipe says which does not fit.
        return max(shapes, key=np.prod)


def dtypes_of(inputs: Mapping[str, Any], arrays: dict[str, Array]) -> list[str]:
    """Those that the inputs state. Python's numbers state none."""
    return [name_of(array) for name, array in arrays.items() if not _is_untyped(inputs[name])]
