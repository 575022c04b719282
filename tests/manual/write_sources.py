"""Writes the manual's C and C++ blocks to examples.c and examples.cpp in the current folder.

They make one program, since the headers cost far more to compile than the examples do. Its
argument names the example to run.
"""

import hashlib
import re
from pathlib import Path

from pages import BLOCKS

COMPILED = [block for block in BLOCKS if block.language in ("c", "cpp") and not block.quotes]


def name_of(block):
    """It follows the text, so that a stale program cannot pass for a changed example."""
    return "example_" + hashlib.sha256(f"{block.path.name}{block.text}".encode()).hexdigest()[:12]


def function_of(block):
    include = re.compile(r"^#include.*", re.MULTILINE)
    opening = f"int {name_of(block)}(void) {{"
    body, mains = re.subn(r"int main\((void)?\) \{", opening, include.sub("", block.text))
    # The compiler's messages then point into the page.
    place = f'#line {block.line} "{block.path.as_posix()}"\n'
    body = place + body.rstrip().removesuffix("}") if mains else f"{opening}\n{place}{body}"
    return "\n".join([*include.findall(block.text), body, "return 0;\n}\n"])


def write_sources():
    sources = {"c": "", "cpp": "#include <string_view>\n"}
    choices = ""
    for block in COMPILED:
        name = name_of(block)
        sources[block.language] += function_of(block)
        if block.language == "c":
            sources["cpp"] += f'extern "C" int {name}();\n'
        choices += f'if (std::string_view(argv[1]) == "{name}") return {name}();\n'
    sources["cpp"] += f"int main(int, char** argv) {{\n{choices}return 99;\n}}\n"
    for extension, text in sources.items():
        path = Path(f"examples.{extension}")
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_sources()
