"""Checks of the integers that the C++ side takes, with errors that name them."""

import operator
from typing import Any

import numpy as np


def integer(value: Any, name: str, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def word(value: Any, name: str) -> int:
    """A signed or unsigned 64-bit integer, as an unsigned one."""
    return integer(value, name, -(2**63), 2**64 - 1) % 2**64


def shape_of(size: Any) -> tuple[int, ...]:
    if type(size) is int:  # np.iterable raises and catches an error to tell.
        return (size,)
    try:
        return tuple(map(operator.index, size if np.iterable(size) else [size]))
    except TypeError:
        raise TypeError(f"size must be integers, not {size!r}") from None


def thread_count(threads: Any) -> int:
    if type(threads) is int and threads == 0:  # The default is spared a call.
        return 0
    return integer(threads, "threads", 0, 2**16)
