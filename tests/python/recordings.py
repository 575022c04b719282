"""Reading what tools/record wrote on a GPU."""

import hashlib
import json
from pathlib import Path

import numpy as np

import samebits

ROOT = Path(__file__).parents[2]


def document(path):
    return json.loads((ROOT / path).read_text())


def keywords(case):
    """A case's parameters, as Python's keywords."""
    found = {name.replace("-", "_"): value for name, value in case["params"].items()}
    for name in found.keys() & {"seed", "offset", "low", "high"}:
        found[name] = int(found[name]) if isinstance(found[name], str) else found[name]
    for name in found.keys() & {"shape", "strides"}:
        found[name] = tuple(int(each) for each in found[name].split(","))
    found.pop("slice", None)
    if case.get("recipe", "").startswith("torch."):
        found.setdefault("torch", "2.11")
    return found


def inputs_of(case):
    """Each list as an array that fills the tensor, or for multinomial its rows of weights."""
    given = keywords(case)
    *outer, last = given.get("shape", [given["count"]])
    last = given.get("categories", last)
    lists = {name: np.array(each, float) for name, each in case.get("inputs", {}).items()}
    return {name: np.resize(each, (*outer, last)) for name, each in lists.items()}


def span(case):
    ends = case["params"].get("slice", f"0:{case['params']['count']}")
    return tuple(int(each) for each in ends.split(":"))


def streams(prefix="", most=2**20):
    """The recordings of the recipes that start with `prefix`, of at most `most` elements."""
    cases = [
        case
        for path in sorted((ROOT / "conformance/vectors").glob("*.json"))
        for case in document(path).get("cases", [])
        if "recipe" in case and case["recipe"].startswith(prefix)
    ]
    return [case for case in cases if span(case)[1] - span(case)[0] <= most]


def raw(array):
    """The bytes of the elements, in row-major order."""
    return (array.bits if isinstance(array, samebits.BFloat16Array) else array).tobytes()


def sha256(array):
    return hashlib.sha256(raw(array)).hexdigest()


def from_hex(words, dtype):
    size = 2 if dtype == "bfloat16" else np.dtype(dtype).itemsize
    bits = np.array([int(word, 16) for word in words], f"u{size}")
    return samebits.BFloat16Array(bits) if dtype == "bfloat16" else bits.view(dtype)


def primitive_cases():
    """Each primitive's name, its operands as arrays that broadcast to all tuples, and results."""
    for name in ("primitives", "primitives-by-release"):
        recorded = document(f"conformance/vectors/{name}.json")
        lists = {each["name"]: each["bits"].split() for each in recorded["operands"]}
        for case in recorded["cases"]:
            if not case["dtype"].startswith("float8"):
                members = from_hex(lists[case["operands"]], case["dtype"])
                operands = [members[:, *[None] * n] for n in reversed(range(case["arity"]))]
                results = from_hex(case["results"].split(), case["result_dtype"])
                yield case["primitive"], operands, results
