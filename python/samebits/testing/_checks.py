"""Assertions on the bits of an array."""

import builtins
import sys
import warnings
from collections.abc import Callable
from typing import Any, Literal

from samebits import _core
from samebits._arguments import shape_of
from samebits._arrays import Array, BFloat16Array, dtype_name, is_tensor
from samebits._host import on_host, place_of
from samebits._inputs import Inputs, arrays_of, shape_for
from samebits._memory_order import order_of, placement_of
from samebits._recipes import Recipe, box_of, is_sized, takes, with_dtype, with_gpu_spelled_out
from samebits._spelling import as_keywords
from samebits.testing._reproducers import Name, array_source, call_source, input_source, script
from samebits.testing._results import Assertion, Waivers, reasons_for

__tracebackhide__ = True


def _flat_text(flat: Any) -> str | None:
    """As the command line has it."""
    if flat is None or isinstance(flat, str):
        return flat
    if not isinstance(flat, builtins.slice) or flat.step not in (None, 1):
        raise TypeError(
            f"slice must be one slice of step 1, as in numpy.s_[8:24], not {flat!r}; "
            "shard takes one for each dimension"
        )
    return f"{flat.start or 0}:{'' if flat.stop is None else flat.stop}"


def _box_text(shard: Any, keywords: dict[str, Any]) -> str:
    size = keywords.get("shape", keywords.get("count"))
    if size is None:
        raise ValueError("a shard needs the whole tensor's count or shape")
    box = box_of(shard, shape_of(size))
    ranges = (each if isinstance(each, range) else range(each, each + 1) for each in box)
    return ",".join(f"{each.start}:{each.start + len(each)}" for each in ranges) or "0:1"


def _diagnosis(outcome: _core.Outcome, waivers: dict[str, str]) -> list[str]:
    """What the command prints, in Python's terms. pytest's summary shows the first line."""
    cause, reason = next(fault for fault in outcome.faults if fault[0] not in waivers)
    passing = outcome.passing_parameters
    recipe = f"{outcome.passing_recipe!r}, " * bool(outcome.passing_recipe)
    details = [f"passes with: {recipe}{as_keywords(passing)}"] * bool(passing) + outcome.details()
    return [f"{cause}: {reason}", *(f"  {line}" for line in details)]


def _conclude(
    assertion: Assertion,
    check: _core.ArrayCheck,
    waivers: dict[str, str],
    arrays: dict[str, Array],
    function: str,
    statements: Callable[[_core.FailingPart], list[str]],
) -> None:
    """`statements` end in a call of `function`, on the parts of `arrays` by their names."""

    def explain() -> str:
        part, diagnosis = check.part, _diagnosis(check.outcome, waivers)
        if part is None:
            cause, reason = check.outcome.faults[0]
            return reason if cause == "unknown" else "\n".join(diagnosis)
        lines = ["import numpy as np"]
        lines += ["import samebits"] * any(isinstance(a, BFloat16Array) for a in arrays.values())
        lines += [f"from samebits.testing import {function}"]
        lines += [
            f"{name} = {array_source(a, part.first, part.count)}" for name, a in arrays.items()
        ]
        end = part.first + part.count - 1
        where = f"element {end}" if part.count == 1 else f"elements {part.first} to {end}"
        heading = f"Reproducer, from {where}{'' if part.shows_cause else ', too few to show why'}"
        return "\n".join([*diagnosis, "", script(heading, [*lines, *statements(part)])])

    assertion.conclude(check.outcome, waivers, explain)


def assert_same_bits(
    actual: Any,
    expected: Any,
    /,
    *,
    require: Literal["exact", "bounded"] = "exact",
    shard: Any = None,
    slice: Any = None,
    waive: Waivers = (),
    inputs: Inputs = None,
    **parameters: Any,
) -> None:
    """Asserts that an array or tensor, on any device, has the bits of a recipe or of another array.

    `expected` is a `samebits.Recipe`, a recipe's name with its `parameters`, or an array. With a
    name, the shape and dtype are those of `actual` unless they are given, and `block`, `gpu` and
    `torch` may be "any". Without `torch`, a PyTorch tensor is held to the installed release, and
    any other array to whichever fits. If `actual` is less than the recipe's tensor, it is
    `tensor[shard]`, as in `shard=numpy.s_[2, 10:20]`, or `tensor.ravel()[slice]`. `inputs` are the
    tensors that the recipe reads, by name and on any device.

    `require="bounded"` accepts a recipe's transforms within their error bounds. An array has none.
    `waive` accepts a failure with that cause, and fails if there is none.
    """
    with Assertion("bitwise", "recipe", place_of(actual)) as assertion:
        waivers = reasons_for(waive)
        values = on_host(actual, "actual")
        if isinstance(expected, str | Recipe):
            if shard is not None and slice is not None:
                raise TypeError("give either shard or slice")
            name = expected if isinstance(expected, str) else expected.name
            keywords = _keywords(expected, parameters)
            if isinstance(expected, str) and is_tensor(actual) and takes(name, "torch"):
                keywords["torch"] = keywords.get("torch") or _installed_torch(assertion)
            arrays = arrays_of(inputs, on_host)
            if isinstance(expected, str) and inputs and order_of(name) == "input":
                keywords = placement_of(inputs.get("x")) | keywords
            if arrays and not is_sized(keywords) and (shard is not None or slice is not None):
                keywords["shape"] = shape_for(arrays)
            region = _flat_text(slice) if shard is None else _box_text(shard, keywords)
            _check_recipe(assertion, values, name, keywords, arrays, require, region, waivers)
            return
        for keyword, value in (
            parameters | {"shard": shard, "slice": slice, "inputs": inputs}
        ).items():
            if value is not None:
                raise TypeError(f"{keyword} is for a recipe, not an array")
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
            "assert_same_bits",
            lambda _: ["assert_same_bits(actual, expected)"],
        )


def _keywords(recipe: str | Recipe, parameters: dict[str, Any]) -> dict[str, Any]:
    if isinstance(recipe, Recipe):
        if parameters:
            raise TypeError(f"a Recipe has its parameters already: remove {', '.join(parameters)}")
        parameters = with_dtype(recipe)  # Or it would be taken from the array under test.
    parameters = with_gpu_spelled_out(parameters)
    keywords = {name: value for name, value in parameters.items() if value is not None}
    if "dtype" in keywords:
        keywords["dtype"] = dtype_name(keywords["dtype"])
    return keywords


def _installed_torch(assertion: Assertion) -> str:
    version = str(sys.modules["torch"].__version__)
    if not _core.torch_is_too_new(version):
        return version
    note = f"PyTorch {version} is newer than samebits knows, so it was held to {_core.NEWEST_TORCH}"
    assertion.notes = [note]
    warnings.warn(note, stacklevel=3)
    return _core.NEWEST_TORCH


def _check_recipe(
    assertion: Assertion,
    values: Array,
    recipe: str,
    keywords: dict[str, Any],
    inputs: dict[str, Array],
    require: str,
    region: str | None,
    waivers: dict[str, str],
) -> None:
    def statements(part: _core.FailingPart) -> list[str]:
        if not is_sized(keywords):
            keywords["shape"] = values.shape or (1,)
        keywords["slice"] = f"{part.tensor_index}:{part.tensor_index + part.count}"
        keywords["require"] = None if require == "exact" else require
        lines = [input_source(name, array) for name, array in inputs.items()]
        keywords["inputs"] = {name: Name(name) for name in inputs} or None
        return [*lines, call_source("assert_same_bits", ["actual", repr(recipe)], keywords)]

    check = _core.check_recipe(values, recipe, keywords, inputs, require, region)
    _conclude(assertion, check, waivers, {"actual": values}, "assert_same_bits", statements)


def assert_conj(actual: Any, input: Any, /, *, waive: Waivers = ()) -> None:
    """Asserts that `actual` is the complex conjugate of `input`, to the sign of each zero and the
    payload of each NaN.

    Give `input` as the kernel had it, since its strides are part of the diagnosis. A lazy
    conjugate counts as the values that it stands for.
    """
    with Assertion("conj", "conj", place_of(actual)) as assertion:
        waivers = reasons_for(waive)
        values, given = on_host(actual, "actual"), on_host(input, "input")
        _conclude(
            assertion,
            _core.check_conj(values, given),
            waivers,
            {"actual": values, "input": given},
            "assert_conj",
            lambda _: ["assert_conj(actual, input)"],
        )
