"""What the manual promises. As a program, this appends what is new to the listings."""

import json
import re
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest

import pytest_samebits
import samebits
from command_line import choices, choices_in, commands, said
from headers import declarations
from listing import Listing, Thing
from manual_names import is_shown
from python_names import names_of
from samebits import _core

ROOT = Path(__file__).parents[2]
BUILD = Path(samebits.__file__).absolute().parents[2]
INCLUDES = sorted([*ROOT.glob("*/include"), *ROOT.glob("conformance/*/include")])
LIBRARIES = [*(each.parent for each in INCLUDES), ROOT / "cli"]


def python() -> Iterator[Thing | str]:
    yield from names_of(samebits, is_shown)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group, names in {"script": project["scripts"], **project["entry-points"]}.items():
        yield from (f"entry point {group}: {name}" for name in names)
    parser = pytest.Parser(_ispytest=True)
    pytest_samebits.pytest_addoption(parser)
    yield from (f"pytest {n}" for each in parser.getgroup("samebits").options for n in each.names())


def recipes() -> Iterator[Thing | str]:
    for name, recipe in samebits.recipes().items():
        yield f"{name} gives {recipe.dtypes[0]} by default"
        yield from (f"{name} --dtype {each}" for each in recipe.dtypes)
        for keyword, each in recipe.parameters.items():
            line = f"{name} --{keyword.replace('_', '-')}"
            yield Thing.of([f"{line} (default: {each.default})"] * bool(each.default) + [line])


def names() -> Iterator[str]:
    for name, takes, gives, results in _core.primitives():
        yield f"primitive {name}: {takes} to {results} {gives}"
    for name, gpu in samebits.gpus().items():
        yield f"gpu {name}: {gpu.sm_count} SMs of {gpu.threads_per_sm} threads"
    for kind in ("distribution", "cause"):
        yield from listed(kind, said("list", f"{kind}s"))


def listed(kind: str, text: str) -> Iterator[str]:
    """Each line has a name, and then its flags or words about it."""
    for line in text.splitlines():
        name = f"{kind} {line.split()[0]}"
        yield name
        yield from (
            f"{name} {each}" for each in re.findall(r"--[\w-]+(?: \(default: .*?\))?", line)
        )


def variables(sources: Iterable[Path]) -> Iterator[str]:
    read = r'(?:getenv\(|environ\.get\()"([A-Z]\w+)"'
    found = {name for path in sources for name in re.findall(read, path.read_text())}
    yield from (f"environment {name}" for name in sorted(found))


def cmake_options(text: str) -> Iterator[str]:
    found = re.findall(r"option\((SAMEBITS_\w+)|set\((SAMEBITS_\w+) [^)]* CACHE ", text)
    yield from (f"cmake -D{option or setting}" for option, setting in found)


def build() -> Iterator[str]:
    sources = [path for folder in LIBRARIES for path in folder.rglob("*.cpp")]
    yield from variables([*sources, *(ROOT / "python").rglob("*.py")])
    yield from cmake_options((ROOT / "CMakeLists.txt").read_text())
    exported = "".join(path.read_text() for path in BUILD.glob("CMakeFiles/Export/*/samebits-*"))
    yield from sorted(f"target {n}" for n in re.findall(r"add_library\((samebits::\w+)", exported))
    yield from (f"pkg-config {path.name.partition('.')[0]}" for path in ROOT.glob("cmake/*.pc.in"))


def fields_of(schema: dict[str, Any], node: dict[str, Any], path: str) -> Iterator[Thing | str]:
    """A reader may count on a field's type, and on its being there if it is required."""
    if "$ref" in node:
        node = schema["$defs"][node["$ref"].rpartition("/")[2]] | node
    if "type" in node:
        kinds = node["type"] if isinstance(node["type"], list) else [node["type"]]
        yield f"{path}: {' or '.join(kinds)}"
    for value in node.get("enum", [node["const"]] if "const" in node else []):
        yield f"{path} may be {json.dumps(value)}"
    if "required" in node:
        yield from (f"{path} always has {name}" for name in node["required"])
    for name, inner in node.get("properties", {}).items():
        yield from fields_of(schema, inner, f"{path}.{name}")
    for key, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(node.get(key), dict):
            yield from fields_of(schema, node[key], path + step)


def formats() -> Iterator[Thing | str]:
    schema = json.loads((ROOT / "schema/report.schema.json").read_text())
    yield from fields_of(schema, schema, "report")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "waivers.toml")
        file.write_text("[[waiver]]\nunheard = 1\n")
        refusal = said("run", "--waiver-file", str(file))
    yield from (f"waiver key {key}" for key in choices_in(refusal))


PARTS: dict[str, Callable[[], Iterable[Thing | str]]] = {
    "cpp": lambda: declarations("c++", INCLUDES, is_shown),
    "c": lambda: declarations("c", INCLUDES),
    "python": python,
    "command": lambda: [*commands(), *choices()],
    "recipes": recipes,
    "names": names,
    "cases": lambda: said("list", "cases", "--level", "exhaustive").splitlines(),
    "build": build,
    "formats": formats,
}


def as_things(found: Iterable[Thing | str]) -> list[Thing]:
    return [Thing(each) if isinstance(each, str) else each for each in found]


def listing_of(part: str, folder: Path = Path(__file__).parent / "listings") -> Listing:
    return Listing(folder / f"{part}.txt", is_packed=part == "cases")


def main() -> int:
    status = 0
    for part, find in PARTS.items():
        listing, things = listing_of(part), as_things(find())
        new = listing.unlisted(things)
        listing.append(new)
        print(f"{listing.path.name}: {len(new)} added")
        if complaint := listing.complaint(things):
            print(complaint, file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
