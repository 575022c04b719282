"""What it takes for a page to be true. Each check raises AssertionError, naming the place."""

import contextlib
import doctest
import functools
import importlib.util
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from pages import ROOT, Page
from samebits._program import PROGRAM, environment

LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
FLAG = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")
# Those of compute-sanitizer, of pytest, and of ./dev bench-gpu, whose help needs PyTorch.
OTHER_FLAGS = {"--tool", "--maxfail", "--flaggems"}


def has_gpu():
    return has("torch") and importlib.import_module("torch").cuda.is_available()


def has_hopper():
    return has_gpu() and importlib.import_module("torch").cuda.get_device_capability() == (9, 0)


def has(module):
    return importlib.util.find_spec(module) is not None


# What a marker may name. A block runs wherever all that it needs is found.
PROBES = {
    "PyTorch": lambda: has("torch"),
    "Triton": lambda: has("triton"),
    "a GPU": has_gpu,
    "an H100": has_hopper,
}
NEVER_FOUND = {
    "minutes",
    "a build",
    "a download",
    "nvcc",
    "FlagGems",
    "an Intel GPU",
    "Slurm",
    "GitHub Actions",
}


def lacks(block):
    needs = block.needs.split(", ")
    assert set(needs) <= PROBES.keys() | NEVER_FOUND, f"{block}: what is '{block.needs}'?"
    never = [need for need in needs if need in NEVER_FOUND]
    return never or [need for need in needs if not PROBES[need]()]


def expect_output(block, shown, printed):
    same = doctest.OutputChecker().check_output(shown, printed, LENIENT)
    assert same, f"{block} shows\n{shown}\nbut the output is\n{printed}"


def shell(commands, folder):
    path = f"{PROGRAM.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", commands],
        cwd=folder,
        env=environment() | {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run_sh(block, folder):
    done = shell(block.text, folder)
    assert done.returncode == 0, f"{block} exits with {done.returncode}:\n{done.stdout}"


def run_console(block, folder):
    before, *steps = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
    assert steps and not before, f"{block} must start with '$ '"
    for step in steps:
        command, _, shown = step.partition("\n")
        done = shell(command, folder)
        expect_output(block, shown, done.stdout)
        status = 1 if "\nFAIL" in step else 2 if "\nsamebits: " in step else 0
        assert done.returncode == status, f"{block}: {command} exits with {done.returncode}"


def run_pycon(block, folder):
    test = doctest.DocTestParser().get_doctest(block.text, {}, str(block), None, 0)
    complaints = []
    with contextlib.chdir(folder):
        results = doctest.DocTestRunner(False, False, LENIENT).run(test, out=complaints.append)
    assert results.attempted, f"{block} has no '>>>'"
    assert not results.failed, "".join(complaints)


RUNNERS = {"sh": run_sh, "console": run_console, "pycon": run_pycon}


def run_blocks(blocks, folder):
    """In order, in a folder that looks like the clone."""
    for name in ("conformance", "docs", "examples", "tests"):
        (folder / name).symlink_to(ROOT / name)
    for block in blocks:
        if block.file:
            (folder / block.file).write_text(block.text)
        else:
            assert block.language in RUNNERS, f"{block} is an example that no test runs"
            RUNNERS[block.language](block, folder)


def run_page(page, folder):
    """All but the blocks that have a test of their own."""
    blocks = [b for b in page.blocks if not (b.needs or b.quotes or b.language in ("c", "cpp"))]
    for block in blocks:
        users = [b for b in page.blocks if b.line > block.line and block.file in b.text]
        assert not block.file or users, f"{block}: no command uses {block.file}"
    run_blocks(blocks, folder)


def check_program(block, command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, f"{block} exits with {done.returncode}: {done.stderr}"
    # A promise may go on in the comment lines below it.
    promises = re.findall(r"// Prints: (.*\n(?: *//.*\n)*)", block.text)
    expect_output(block, "".join(promises).replace("//", ""), done.stdout)


def check_quotation(block):
    source = (ROOT / block.quotes).read_text()
    forms = [textwrap.indent(block.text, " " * width) for width in (0, 4)]
    assert any(form in source for form in forms), f"{block} is not in {block.quotes}"


@functools.cache
def help_of(command):
    done = shell(f"{command} --help", ROOT)
    assert done.returncode == 0, f"there is no command '{command}'"
    return done.stdout


@functools.cache
def commands():
    """Each of the project's commands that has a help, the longest first."""

    def below(command):
        names = re.findall(r"^  ([a-z]+) ", help_of(command).partition("ubcommands:")[2], re.M)
        return [*(each for name in names for each in below(f"{command} {name}")), command]

    return [*below("samebits"), "./dev record", "python -m samebits.torch"]


def check_flags(place, text):
    """Holds each call of samebits or ./dev in the text to its help, without running it."""
    calls = r"(?:^|(?<=[ '\"]))(?:samebits|\./dev) [a-z-][^\n#;|]*"
    for call in re.findall(calls, text.replace("\\\n", " "), re.MULTILINE):
        program, name, *_ = call.split()
        known = re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", help_of(program))
        assert known, f"{place}: {program} has no {name}"
        call = re.sub(r"^\./dev run\b", "samebits run", call)
        if command := next((each for each in commands() if call.startswith(each)), None):
            unknown = set(FLAG.findall(call)) - set(FLAG.findall(help_of(command)))
            assert not unknown, f"{place}: {command} has no {unknown}"


def check_prose(page):
    """The commands, flags and paths that the text names must exist."""
    flags = OTHER_FLAGS | {flag for each in commands() for flag in FLAG.findall(help_of(each))}
    for span in page.spans:
        if span.startswith("--"):
            assert set(FLAG.findall(span)) <= flags, f"{page}: no command takes {span}"
        elif re.fullmatch(r"[a-z]+/[\w./-]*", span):
            top = span.partition("/")[0]
            is_ours = top != "build" and (ROOT / top).is_dir()
            assert not is_ours or (ROOT / span).exists(), f"{page}: there is no {span}"
        else:
            check_flags(page, span)


def check_links(page):
    read = functools.cache(Page)
    for link in page.links:
        if not re.match("https?://", link):
            name, _, anchor = link.partition("#")
            target = page.path.parent / name if name else page.path
            assert target.exists(), f"{page}: there is no {link}"
            assert not anchor or anchor in read(target).anchors, f"{page}: there is no {link}"
