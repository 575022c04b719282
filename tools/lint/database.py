"""CMake's compile commands, rewritten for clang-tidy, which understands none of nvcc's options."""

import json
import shlex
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


def clang_options(source: Path, command: str) -> tuple[str, ...]:
    arguments = without_precompiled_header(shlex.split(command))
    if source.suffix != ".cu":
        # Which warnings are errors is the build's business, and clang's differ from GCC's.
        # So is tuning for GCC's optimiser.
        options = arguments[: arguments.index("-o")]
        only_for_gcc = ("-Werror", "-Wno-restrict", "-fno-tree-ter", "-fvect-cost-model=dynamic")
        return tuple(word for word in options if word not in only_for_gcc)
    language = ["-x", "cuda", "--cuda-host-only", "-std=c++20", "-Wno-unknown-cuda-version"]
    return ("clang++", *language, *toolkit_options(arguments[0]), *preprocessor_options(arguments))


def read_commands(build: Path) -> dict[Path, tuple[str, ...]]:
    """The compiler and its options for each source. One built into several targets has one."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    return {source: clang_options(source, command) for source, command in commands.items()}


def write_commands(folder: Path, commands: dict[Path, tuple[str, ...]]) -> None:
    database = [
        {"directory": str(folder), "file": str(source), "arguments": [*options, "-c", str(source)]}
        for source, options in commands.items()
    ]
    (folder / "compile_commands.json").write_text(json.dumps(database, indent=1))
