"""Runs a CUDA program on the CPU with the GPU's random numbers, and traces or compares draws."""

import argparse
import atexit
import contextlib
import importlib.util
import runpy
import sys
import types
from pathlib import Path

from samebits.torch import _traces, replay, trace


def _parser() -> argparse.ArgumentParser:
    name = "python -m samebits.torch"
    parser = argparse.ArgumentParser(
        name,
        f"{name} [OPTIONS] (SCRIPT | -m MODULE) [ARGUMENTS]\n       {name} --diff TRACE TRACE",
        __doc__,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--gpu", help="the model to replay, from `samebits list gpus`")
    add("--torch", metavar="VERSION", help="the release to replay (default: the installed one)")
    add("--devices", type=int, metavar="N", help="how many GPUs the program sees (default: 1)")
    add("--trace", metavar="FILE", help="log each draw; with no --gpu, those of the real device")
    add("--diff", nargs=2, metavar="TRACE", help="name the first draw at which two traces differ")
    add("-m", dest="module", nargs=argparse.REMAINDER, help="run a module, as python -m does")
    add("script", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def _check(options: argparse.Namespace, command: list[str]) -> None:
    if not command:
        raise ValueError("give a script, or -m and a module")
    if options.module is None and not Path(command[0]).exists():
        raise ValueError(f"there is no script {command[0]!r}")
    if options.module and not importlib.util.find_spec(command[0].partition(".")[0]):
        raise ValueError(f"there is no module {command[0]!r}")
    is_observer = options.trace is not None and options.torch is None and options.devices is None
    if options.gpu is None and not is_observer:
        raise ValueError("name the GPU to replay with --gpu; `samebits list gpus` has the names")


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    command = (options.module or []) + options.script[options.script[:1] == ["--"] :]
    # The program's threads and exit handlers may still draw after its main module has ended.
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    try:
        if options.diff:
            if command or options.gpu or options.trace:
                raise ValueError("--diff takes two traces and nothing else")
            is_same, verdict = _traces.compare(*options.diff)
            print(verdict)
            return 0 if is_same else 1
        _check(options, command)
        if options.gpu is not None:
            devices = 1 if options.devices is None else options.devices
            stack.enter_context(replay(options.gpu, torch=options.torch, devices=devices))
        if options.trace is not None:
            stack.enter_context(trace(options.trace))
    except (ImportError, OSError, ValueError) as error:
        parser.exit(2, f"samebits: {error}\n")
    sys.argv = command
    if options.module is None:
        sys.path[0] = str(Path(command[0]).resolve().parent)
        names = runpy.run_path(str(Path(command[0]).absolute()), run_name="__main__")
    else:
        names = runpy.run_module(command[0], run_name="__main__", alter_sys=True)
    # Its threads may yet pickle its classes, which are found by name.
    sys.modules["__main__"] = types.ModuleType("__main__")
    vars(sys.modules["__main__"]).update(names)
    return 0


if __name__ == "__main__":
    sys.exit(main())
