"""Which changes the listings take for a removal, shown on small sources that are then edited."""

import json
import sys
from types import ModuleType

import pytest

import surface
from command_line import commands
from headers import declarations
from listing import Listing, Thing
from python_names import names_of

BREAKS, GROWS, SAME = "breaks", "grows", "is the same"

CPP = """#pragma once
#include "samebits/other.hpp"
namespace samebits {
namespace detail { int hidden(); }
enum class Level { low, high };
struct Size { int width = 1; int height; };
class Box : public Size {
 public:
  explicit Box(int side);
  int area() const noexcept;
 private:
  int secret_;
};
using Count = long;
inline constexpr int kMost = 8;
template <typename Word, int Rounds = 10> struct Engine { Word next(); };
void fill(float* out, int first, int threads = 0);
}
"""
C = """#define VERSION 1
enum { DONE = 0, FAILED = 2 };
typedef struct plugin { int size; int (*fill)(const char* name); } plugin;
int create(const char* name);
"""
PYTHON = """
__all__ = ["Box", "Options", "fill"]
from typing import TypedDict, Unpack
class Options(TypedDict):
    out: int
class Box:
    def __init__(self, side, /): ...
    @property
    def area(self): ...
    def __len__(self): ...
def fill(name, first, rounds=10, *, threads=0, **options: Unpack[Options]): ...
"""
HELP = """Usage: samebits [OPTIONS] file

Positionals:
  file                        A file

Options:
  -o,--output FILE            Where it goes; may be
                              repeated
  --hex                       Print bits, as --raw does not (default: no)

Subcommands:
  run                         Run
"""
SCHEMA = """{"$defs": {"status": {"enum": ["pass", "fail"]}}, "required": ["id"], "properties": {
  "id": {"type": "string"},
  "cases": {"items": {"properties": {"status": {"$ref": "#/$defs/status"}}}}
}}"""


def in_header(language, name, text, folder):
    (folder / "samebits").mkdir(exist_ok=True)
    own, _, moved = text.partition("// other.hpp:")
    (folder / "samebits" / name).write_text(own)
    (folder / "samebits/other.hpp").write_text(f"#pragma once\n{moved}")
    return declarations(language, [folder])


def in_module(text, _):
    module = ModuleType("example")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, module.__name__, module)
        exec(text, vars(module))
        return list(names_of(module))


def in_help(text, _):
    return commands(lambda *words: text if words == ("--help",) else "")


def in_schema(text, _):
    return surface.fields_of(json.loads(text), json.loads(text), "report")


def in_source(text, folder):
    (folder / "main.cpp").write_text(text)
    return surface.variables([folder / "main.cpp"])


SOURCES = {
    "c++": (CPP, lambda *given: in_header("c++", "main.hpp", *given)),
    "c": (C, lambda *given: in_header("c", "main.h", *given)),
    "python": (PYTHON, in_module),
    "help": (HELP, in_help),
    "schema": (SCHEMA, in_schema),
    "cmake": ('option(SAMEBITS_CUDA "Kernels" ON)', lambda text, _: surface.cmake_options(text)),
    "getenv": ('std::getenv("NO_COLOR")', in_source),
    "list": ("normal  --mean, --std (default: 1)", lambda text, _: surface.listed("law", text)),
}
CHANGES = [
    ("c++", "void fill", "void write", BREAKS),
    ("c++", "void fill", "int fill", BREAKS),
    ("c++", "float* out", "double* out", BREAKS),
    ("c++", ", int threads = 0", "", BREAKS),
    ("c++", "threads = 0", "threads", BREAKS),
    ("c++", "threads = 0", "threads = 1", BREAKS),
    ("c++", "int first,", "int first, int last,", BREAKS),
    ("c++", "low, high", "low, middle, high", BREAKS),
    ("c++", "int width = 1; int height;", "int height; int width = 1;", BREAKS),
    ("c++", "width = 1", "width = 2", BREAKS),
    ("c++", ": public Size", "", BREAKS),
    ("c++", "  int area()", " private: int area()", BREAKS),
    ("c++", "area() const", "area()", BREAKS),
    ("c++", " noexcept", "", BREAKS),
    ("c++", "Box(int side)", "Box(int side) = delete", BREAKS),
    ("c++", "Count = long", "Count = int", BREAKS),
    ("c++", "kMost = 8", "kMost = 9", BREAKS),
    ("c++", "Rounds = 10", "Rounds", BREAKS),
    ("c++", "Word next();", "", BREAKS),
    ("c++", "namespace samebits {", "namespace samebits::detail {", BREAKS),
    ("c++", "threads = 0", "threads = 0, bool fast = false", GROWS),
    ("c++", "int first", "int first = 0", GROWS),
    ("c++", "threads = 0)", "threads = 0) noexcept", GROWS),
    ("c++", "low, high", "low, high, highest", GROWS),
    ("c++", "int height;", "int height = 0; int depth;", GROWS),
    ("c++", "Rounds = 10", "Rounds = 10, int Lanes = 1", GROWS),
    ("c++", "void fill", "}\n// other.hpp:\nnamespace samebits { void fill", GROWS),
    ("c++", "first", "start", SAME),
    ("c++", "Word", "Bits", SAME),
    ("c++", "hidden", "unseen", SAME),
    ("c++", "int secret_", "long secret_", SAME),
    ("c", "VERSION 1", "VERSION 2", BREAKS),
    ("c", "FAILED = 2", "FAILED = 1", BREAKS),
    ("c", "int size;", "int size; int flags;", BREAKS),
    ("c", "(*fill)(const char* name)", "(*fill)(void)", BREAKS),
    ("c", "int create(const char* name);", "", BREAKS),
    ("c", "} plugin", "int flags; } plugin", GROWS),
    ("c", "name", "recipe", SAME),
    ("python", ', "fill"', "", BREAKS),
    ("python", "first", "start", BREAKS),
    ("python", "first, rounds=10, *,", "*, first, rounds=10,", BREAKS),
    ("python", "rounds=10", "rounds=7", BREAKS),
    ("python", "*, threads=0, ", "", BREAKS),
    ("python", "threads=0", "threads=0, gpu", BREAKS),
    ("python", "out: int", "into: int", BREAKS),
    ("python", "def area", "def _area", BREAKS),
    ("python", "def __len__", "def _length", BREAKS),
    ("python", "rounds=10", "rounds=10, bits=32", GROWS),
    ("python", "threads=0", "gpu=None, threads=0", GROWS),
    ("python", "side", "edge", SAME),
    ("help", "-o,", "", BREAKS),
    ("help", "repeated", "a pipe", BREAKS),
    ("help", "default: no", "default: yes", BREAKS),
    ("help", "--hex", "--hex BASE", BREAKS),
    ("help", "] file", "]", BREAKS),
    ("help", "Print bits", "Print bits (required)", BREAKS),
    ("help", "  run ", "  go ", BREAKS),
    ("help", "] file", "] [file...]", GROWS),
    ("help", "--raw", "--plain", SAME),
    ("schema", '"id": {', '"name": {', BREAKS),
    ("schema", '"string"', '"integer"', BREAKS),
    ("schema", '["id"]', "[]", BREAKS),
    ("schema", '"pass", ', "", BREAKS),
    ("schema", '"fail"', '"fail", "error"', GROWS),
    ("cmake", "CUDA", "GPU", BREAKS),
    ("getenv", "COLOR", "COLOUR", BREAKS),
    ("list", "normal", "gauss", BREAKS),
    ("list", "default: 1", "default: 2", BREAKS),
]


@pytest.mark.parametrize(("kind", "old", "new", "effect"), CHANGES)
def test_a_change(kind, old, new, effect, tmp_path):
    text, read = SOURCES[kind]
    assert old in text
    listing = Listing(tmp_path / "listing.txt")
    listing.append(listing.unlisted(surface.as_things(read(text, tmp_path))))
    changed = surface.as_things(read(text.replace(old, new), tmp_path))

    complaint = listing.complaint(changed)
    assert ("would break" in complaint) == (effect == BREAKS)
    assert (complaint == "") == (effect == SAME)
    # Recording again accepts what is new, and no removal.
    listing.append(listing.unlisted(changed))
    assert bool(listing.complaint(changed)) == (effect == BREAKS)


@pytest.mark.parametrize("part", surface.PARTS)
def test_the_loss_of_any_listed_line_is_named(part):
    listing = surface.listing_of(part)
    first, *others = dict.fromkeys(listing.lines())
    assert listing.removed([Thing(line) for line in others]) == [first]


def test_packed_ids_come_back_one_by_one(tmp_path):
    ids = ["ks.a", "ks.a.b", "conj.flat.3x4", *(f"ks.a.slice-{n}" for n in range(99))]
    listing = Listing(tmp_path / "cases.txt", is_packed=True)
    listing.append(ids)
    assert sorted(listing.lines()) == sorted(ids)
    assert len(listing.path.read_text().splitlines()) < 10
