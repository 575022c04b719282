"""Assertions on the bits of an array."""

import builtins
from collections.abc import Callable
from typing import Any, Literal

from samebits import _core
from samebits._arrays import Array, BFloat16Array, dtype_name
from samebits._recipes import Recipe, with_gpu_spelled_out
from samebits.testing._host import on_host, place_of
from samebits.testing._reproducers import array_source, call_source, flags_as_keywords, script
from samebits.testing._results import Assertion, Waivers, reasons_for

__tracebackhide__ = True


def _slice_text(part: Any) -> str | None:
    """As the command line has it."""
    if part is None or isinstance(part, str):
        return part
    ranges = part if isinstance(part, tuple) else (part,)
    if not all(isinstance(each, builtins.slice) and each.step in (None, 1) for each in ranges):
        raise TypeError(f"slice must be slices of step 1, as in numpy.s_[0:8, 4:], not {part!r}")
    return ",".join(
        f"{each.start or 0}:{'' if each.stop is None else each.stop}" for each in ranges
    )


def _diagnosis(outcome: _core.Outcome) -> list[str]:
    """What the command prints, in Python's terms. pytest's summary shows the first line."""
    cause, reason = outcome.faults[0]
    _heading, *lines = outcome.text().splitlines()
    flags = outcome.passes_with
    return [
        f"{cause}: {reason}",
        *([f"  passes with: {flags_as_keywords(flags)}"] if flags else []),
        *(line for line in lines if line.strip() not in (reason, "repeat:") and " --" not in line),
    ]


def _conclude(
    assertion: Assertion,
    check: _core.ArrayCheck,
    waivers: dict[str, str],
    arrays: dict[str, Array],
    statement: Callable[[_core.FailingPart], str],
) -> None:
    """`statement` is the reproducer's assertion, on the parts of `arrays` by their names."""

    def explain() -> str:
        part = check.part
        if part is None:
            return check.outcome.faults[0][1]
        last = statement(part)
        lines = ["import numpy as np"]
        lines += ["import samebits"] * any(isinstance(a, BFloat16Array) for a in arrays.values())
        lines += [f"from samebits.testing import {last.partition('(')[0]}"]
        lines += [
            f"{name} = {array_source(a, part.first, part.count)}" for name, a in arrays.items()
        ]
        end = part.first + part.count - 1
        where = f"element {end}" if part.count == 1 else f"elements {part.first} to {end}"
        heading = f"Reproducer, from {where}{'' if part.shows_cause else ', too few to show why'}"
        return "\n".join([*_diagnosis(check.outcome), "", script(heading, [*lines, last])])

    assertion.conclude(check.outcome, waivers, explain)


def assert_same_bits(
    actual: Any,
    expected: Any,
    /,
    *,
    require: Literal["exact", "bounded"] = "exact",
    slice: Any = None,
    waive: Waivers = (),
    **parameters: Any,
) -> None:
    """Asserts that an array or tensor, on any device, has the bits of a recipe or of another array.

    `expected` is a `samebits.Recipe`, a recipe's name with its `parameters`, or an array. With a
    name, the shape and dtype are those of `actual` unless they are given, and `block` and `gpu` may
    be "any". `slice` is the part of the recipe's tensor that `actual` holds: one slice of the flat
    tensor, or one for each dimension, as in `numpy.s_[0:8, 4:]`.

    `require="bounded"` accepts a recipe's transforms within their error bounds. An array has none.
    `waive` accepts a failure with that cause, and fails if there is none.
    """
    with Assertion("bitwise", "recipe", place_of(actual)) as assertion:
        waivers = reasons_for(waive)
        values = on_host(actual, "actual")
        if isinstance(expected, str | Recipe):
            _check_recipe(assertion, values, expected, parameters, require, slice, waivers)
            return
        if parameters or slice is not None:
            raise TypeError(f"{next(iter(parameters), 'slice')} is for a recipe, not an array")
        if require != "exact":
            raise ValueError(
                f"require={require!r} needs a recipe, whose words give each element its bound; "
                "with an array, waive='inexact-math' accepts a few ULPs"
            )
        wanted = on_host(expected, "expected")
        _conclude(
            assertion,
            _core.check_expected(values, wanted),
            waivers,
            {"actual": values, "expected": wanted},
            lambda _: "assert_same_bits(actual, expected)",
        )


def _check_recipe(
    assertion: Assertion,
    values: Array,
    recipe: str | Recipe,
    parameters: dict[str, Any],
    require: str,
    slice: Any,
    waivers: dict[str, str],
) -> None:
    if isinstance(recipe, Recipe):
        if parameters:
            raise TypeError(f"a Recipe has its parameters already: remove {', '.join(parameters)}")
        parameters, recipe = recipe.parameters, recipe.name
    parameters = with_gpu_spelled_out(parameters)
    keywords = {name: value for name, value in parameters.items() if value is not None}
    if "dtype" in keywords:
        keywords["dtype"] = dtype_name(keywords["dtype"])

    def statement(part: _core.FailingPart) -> str:
        if not keywords.keys() & {"count", "shape"}:
            keywords["shape"] = values.shape or (1,)
        keywords["slice"] = f"{part.tensor_index}:{part.tensor_index + part.count}"
        keywords["require"] = None if require == "exact" else require
        return call_source("assert_same_bits", ["actual", repr(recipe)], keywords)

    check = _core.check_recipe(values, recipe, keywords, require, _slice_text(slice))
    _conclude(assertion, check, waivers, {"actual": values}, statement)


def assert_conj(actual: Any, source: Any, /, *, waive: Waivers = ()) -> None:
    """Asserts that `actual` is the complex conjugate of `source`, to the sign of each zero and the
    payload of each NaN.

    Give `source` as the kernel had it, since its strides are part of the diagnosis. A lazy
    conjugate counts as the values that it stands for.
    """
    with Assertion("conj", "conj", place_of(actual)) as assertion:
        waivers = reasons_for(waive)
        values, given = on_host(actual, "actual"), on_host(source, "source")
        _conclude(
            assertion,
            _core.check_conj(values, given),
            waivers,
            {"actual": values, "source": given},
            lambda _: "assert_conj(actual, source)",
        )
