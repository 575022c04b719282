"""The `samebits` command, which is the C++ program that the package carries."""

import os
import sys
from pathlib import Path
from typing import NoReturn

# Not resolved: in a build tree this file is a link, and the program is beside the link.
PROGRAM = Path(__file__).absolute().parent / "bin" / "samebits"


def get_include() -> str:
    """The folder that a plug-in's compiler needs for `<samebits/plugin.h>`."""
    return str(PROGRAM.parents[1] / "include")


def environment() -> dict[str, str]:
    """This process's, naming this interpreter for the backends that run in Python."""
    return {**os.environ, "SAMEBITS_PYTHON": os.environ.get("SAMEBITS_PYTHON") or sys.executable}


def main() -> NoReturn:
    try:
        os.execve(PROGRAM, ["samebits", *sys.argv[1:]], environment())
    except OSError as error:
        print(f"samebits: cannot run {PROGRAM}: {error.strerror}", file=sys.stderr)
        sys.exit(2)
