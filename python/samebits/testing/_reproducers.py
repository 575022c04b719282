"""Python source that shows a failure again."""

import itertools
import math
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from samebits._arrays import Array, BFloat16Array, stored

_WIDTH = 92
_MOST_INPUT_ELEMENTS = 256


@dataclass(frozen=True)
class Call:
    """One call of a sampler. With no seed, it goes on from where the call before it ended.

    `strides` count elements, and `configuration` is one of those given to `assert_sound`.
    """

    shape: int | tuple[int, ...]
    _: KW_ONLY
    seed: int | None = None
    offset: int = 0
    strides: tuple[int, ...] | None = None
    configuration: Any = None

    def __repr__(self) -> str:
        given = {k: v for k, v in vars(self).items() if v != getattr(Call, k, v)}
        return call_source("Call", [repr(self.shape)], given)


class Name(str):
    """Source text, which is written with no quotes."""

    def __repr__(self) -> str:
        return str(self)


def _source(value: Any) -> str:
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, tuple | list | np.ndarray):
        return repr(tuple(Name(_source(each)) for each in value))
    return repr(value)


def call_source(function: str, arguments: Sequence[str], keywords: Mapping[str, Any]) -> str:
    named = (f"{name}={_source(value)}" for name, value in keywords.items() if value is not None)
    return f"{function}({', '.join([*arguments, *named])})"


def _list_source(items: Sequence[str]) -> str:
    # Lines break between items only.
    text = ", ".join(item.replace(" ", "\0") for item in items)
    lines = textwrap.wrap(text, _WIDTH - 4, break_long_words=False, break_on_hyphens=False)
    if len(text) > _WIDTH - 24:
        text = "".join(f"\n    {line}" for line in lines) + "\n"
    return "[" + text.replace("\0", " ") + "]"


def array_source(array: Array, first: int, count: int) -> str:
    """Consecutive elements in row-major order, by their bits."""
    elements = stored(array).flat[first : first + count]
    size = elements.real.itemsize
    words = [f"0x{word:0{2 * size}X}" for word in elements.view(f"u{size}").tolist()]
    bits = f"np.array({_list_source(words)}, 'uint{8 * size}')"
    if isinstance(array, BFloat16Array):
        return f"samebits.BFloat16Array({bits})"
    return bits if array.dtype.kind == "u" else f"{bits}.view('{array.dtype.name}')"


def input_source(name: str, array: Array) -> str:
    """Binds `name` to all of an input, since an element may depend on any of it."""
    whole = np.asarray(array)
    if whole.size > _MOST_INPUT_ELEMENTS:
        return f"# `{name}` is the input that the test gave."
    elements = _list_source([_source(each) for each in whole.ravel().tolist()])
    return f"{name} = np.reshape({elements}, {whole.shape})"


def calls_source(calls: Sequence[Call]) -> str:
    if len(calls) <= 3:
        return _list_source([repr(call) for call in calls])
    first, second = calls[:2]
    if second.seed is None and all(call == second for call in calls[1:]):
        return f"[{first!r}] + {len(calls) - 1} * [{second!r}]"
    seeds = [call.seed for call in calls if call.seed is not None]
    if calls != [replace(first, seed=seed) for seed in seeds]:
        return _list_source([repr(call) for call in calls])
    step, *other_steps = {later - earlier for earlier, later in itertools.pairwise(seeds)}
    if other_steps or step == 0:
        series = _list_source([str(seed) for seed in seeds])
    else:
        series = f"range({seeds[0]}, {seeds[-1] + step}, {step})"
    return f"[{replace(first, seed=Name('seed'))!r} for seed in {series}]"  # type: ignore[arg-type]


def import_source(function: object, name: str) -> str:
    """A line that binds `name` to the function, or says that the reader must."""
    module, own_name = (getattr(function, key, None) for key in ("__module__", "__qualname__"))
    found = getattr(sys.modules.get(str(module)), str(own_name), None)
    if found is function and module != "__main__":
        return f"from {module} import {own_name} as {name}"
    return f"# `{name}` is the one that the test gave."


def script(title: str, lines: Sequence[str]) -> str:
    return f"{title}:\n\n" + textwrap.indent("\n".join(lines), "    ") + "\n"
