"""Rewrites CMake's compile commands for clang-tidy, which understands none of nvcc's options.

Usage: tidy_database.py BUILD_FOLDER OUTPUT_FOLDER SOURCE...

Prints the sources that can be checked, each followed by a NUL, and names the rest on stderr.
"""

import json
import shlex
import sys
from pathlib import Path


def preprocessor_options(nvcc_arguments: list[str]) -> list[str]:
    options = []
    words = iter(nvcc_arguments)
    for word in words:
        if word.startswith(("-I", "-D")):
            options.append(word)
        elif word == "-isystem":
            options += [word, next(words)]
        elif word.startswith("-isystem="):
            options += word.split("=", 1)
    return options


def toolkit_options(nvcc: str) -> list[str]:
    toolkit = Path(nvcc).resolve().parent.parent
    return [f"--cuda-path={toolkit}", "-isystem", str(toolkit / "include" / "cccl")]


def without_precompiled_header(arguments: list[str]) -> list[str]:
    """Clang cannot read GCC's, and without it a missing #include shows."""
    for index, word in enumerate(arguments):
        if word == "-include" and "cmake_pch" in arguments[index + 1]:
            return arguments[:index] + arguments[index + 2 :]
    return arguments


def clang_arguments(source: Path, command: str) -> list[str]:
    arguments = without_precompiled_header(shlex.split(command))
    if source.suffix != ".cu":
        # Which warnings are errors is the build's business, and clang's differ from GCC's.
        # So is tuning for GCC's optimiser.
        return [word for word in arguments if word not in ("-Werror", "-fno-tree-ter")]
    language = ["-x", "cuda", "--cuda-host-only", "-std=c++20", "-Wno-unknown-cuda-version"]
    options = toolkit_options(arguments[0]) + preprocessor_options(arguments)
    return ["clang++", *language, *options, "-c", str(source)]


def main() -> None:
    build, output, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    # Keyed by file, so that one built into several targets is checked once.
    entries = {
        Path(entry["file"]).resolve(): entry
        for entry in json.loads((build / "compile_commands.json").read_text())
    }
    database = [
        {
            "directory": entry["directory"],
            "file": str(source),
            "arguments": clang_arguments(source, entry["command"]),
        }
        for source, entry in entries.items()
    ]
    (output / "compile_commands.json").write_text(json.dumps(database, indent=1))

    # For a file outside the build, clang-tidy borrows the command of a neighbour. Without CUDA,
    # though, the files left out are those that need its headers.
    has_cuda = any(source.suffix == ".cu" for source in entries)
    for source in sources:
        if has_cuda or source in entries:
            print(source, end="\0")
        else:
            print(f"clang-tidy skips {source}: not part of a build without CUDA", file=sys.stderr)


if __name__ == "__main__":
    main()
