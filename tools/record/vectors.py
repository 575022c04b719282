"""The format of the vector files: a header, then sections with one entry a line.

An entry is a question and a real system's answer to it. Recording puts the questions of a file
again, so the files are the only list of cases.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

FORMAT_VERSION = 1
ROOT = Path(__file__).resolve().parents[2]
TEST_DATA = (
    "cuda_double_maths",
    "cuda_double_special",
    "flaggems-uniform",
    "torch_program",
    "torch_refusals",
)


@dataclass(frozen=True)
class Form:
    """A kind of entry."""

    # Empty where the recipe's name begins with it.
    system: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


FORMS = {
    "cases": (
        Form("", ("recipe", "params"), ("inputs", "note", "state_before")),
        Form("primitives", ("primitive", "dtype", "operands")),
        Form("nvrtc", ("function", "first", "step", "count"), ("exponent",)),
        Form("flaggems", ("params",)),  # The helper `uniform` of its random_utils.
    ),
    "sweeps": (Form("primitives", ("primitive", "dtype")),),
    "refused": (Form("primitives", ("primitive", "dtypes")),),
}


@dataclass(frozen=True)
class Question:
    """All that a system is told of an entry. The recorded answer is no part of it."""

    system: str
    section: str
    fields: Entry
    # The bits of the operand list that the entry names.
    operands: tuple[int, ...] = ()

    def __str__(self) -> str:
        words = [] if self.section == "cases" else [self.section]
        for name, value in self.fields.items():
            if name == "params":
                words += [f"{key}={each}" for key, each in value.items()]
            elif name in ("recipe", "primitive", "function", "dtype"):
                words.append(str(value))
            elif name not in ("inputs", "note", "dtypes"):
                words.append(f"{name}={value}")
        return " ".join(words)


@dataclass(frozen=True)
class VectorFile:
    path: Path
    document: Entry
    cases: list[tuple[Question, Entry]]


def committed_paths() -> list[Path]:
    vectors = sorted((ROOT / "conformance" / "vectors").glob("*.json"))
    return vectors + [ROOT / "tests" / "data" / f"{name}.json" for name in TEST_DATA]


def check_integers(entry: Entry) -> None:
    """A slip in these must not pass for the system's refusal, or for its default."""
    params = entry["params"]
    if not isinstance(params.get("count"), int) or params["count"] < 0:
        raise ValueError(f"count must be a whole number, not {json.dumps(params.get('count'))}")
    if not {"seed", "state_before", "refused"} & {*params, *entry}:
        raise ValueError("params needs a seed")
    for name in ("seed", "offset"):
        if not re.fullmatch("-?[0-9]+", str(params.get(name, 0))):
            raise ValueError(f"{name} must be a decimal integer, not {json.dumps(params[name])}")


def question_of(section: str, entry: Any, operand_lists: Mapping[str, str]) -> Question:
    names = set(entry) if isinstance(entry, dict) else set()
    form = next((form for form in FORMS[section] if names.issuperset(form.required)), None)
    if form is None or not isinstance(entry.get("params", {}), dict):
        raise ValueError(f"it needs {' and '.join(FORMS[section][0].required)}")
    if "params" in entry:
        check_integers(entry)
    fields = {name: entry[name] for name in entry if name in form.required + form.optional}
    operands: tuple[int, ...] = ()
    if "operands" in fields:
        if str(fields["operands"]) not in operand_lists:
            raise ValueError(f"the file has no operands named {fields['operands']!r}")
        operands = tuple(int(word, 16) for word in operand_lists[fields["operands"]].split())
    return Question(form.system or str(entry["recipe"]).split(".")[0], section, fields, operands)


def read(path: Path) -> VectorFile:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from error
    if not isinstance(document, dict) or document.get("format_version") != FORMAT_VERSION:
        raise ValueError(f'{path} does not have "format_version": {FORMAT_VERSION}')
    cases = []
    place = "operands"
    try:
        lists = {each["name"]: str(each["bits"]) for each in document.get("operands", [])}
        for section in filter(FORMS.__contains__, document):
            place = section
            for number, entry in enumerate(document[section], 1):
                place = f"entry {number} of {section}"
                cases.append((question_of(section, entry, lists), entry))
    except ValueError as error:
        raise ValueError(f"{path}, {place}: {error}") from error
    except (KeyError, TypeError) as error:
        raise ValueError(f"{path}: {place} is not a list of entries") from error
    if not cases:
        raise ValueError(f"{path} has no cases")
    return VectorFile(path, document, cases)


def text_of(model: Entry, source: Mapping[str, str], sections: Mapping[str, list[Entry]]) -> str:
    """A file like `model`, with this source and these entries in place of its own."""
    header = {"format_version": FORMAT_VERSION, "source": source}
    parts = []
    for name, value in model.items():
        if name in FORMS or name == "operands":
            entries = sections.get(name, []) if name in FORMS else value
            parts.append(f'"{name}": [\n' + ",\n".join(map(json.dumps, entries)) + "\n]")
        else:
            header.setdefault(name, value)
    return "{" + ",\n".join([json.dumps(header)[1:-1], *parts]) + "}\n"


def as_hex(words: Iterable[int], size: int) -> str:
    return " ".join(f"{int(word):0{2 * size}x}" for word in words)


def describe(raw: memoryview, dtype: str, size: int) -> Entry:
    """The fields that pin down the elements in `raw`. A complex one is written `real,imaginary`."""
    width = size // 2 if dtype.startswith("complex") else size

    def spell(part: memoryview) -> str:
        words = [int.from_bytes(part[i : i + width], "little") for i in range(0, len(part), width)]
        step = size // width
        elements = (as_hex(words[i : i + step], width) for i in range(0, len(words), step))
        return " ".join(element.replace(" ", ",") for element in elements)

    return {
        "type": dtype,
        "first": spell(raw[: 12 * size]),
        "last": spell(raw[-4 * size :]),
        "sha256": hashlib.sha256(raw).hexdigest(),
    }
