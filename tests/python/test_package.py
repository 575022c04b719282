"""The stubs, the docstrings and the command."""

import ast
import inspect
import os
import re
import subprocess
import sys

import pytest

import pytest_samebits
import samebits
import samebits.testing
from recordings import ROOT
from samebits import _core, _program

MODULES = [samebits, samebits.testing, samebits.torch, samebits.triton]
# What stubtest says of nanobind's own kinds of function and class, whatever the stub has.
OF_NANOBIND = r"not a function|not have \*args|is a staticmethod|metaclass differs|disjoint base"
COMMAND = [sys.executable, "-m", "samebits"]


def parameter_names(definition):
    arguments = definition.args
    return [each.arg for each in arguments.posonlyargs + arguments.args + arguments.kwonlyargs]


def expect_as_declared(declarations, owner):
    declared = {
        node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
        for node in reversed(declarations)  # Of overloads, the first counts.
        if isinstance(node, ast.AnnAssign | ast.ClassDef | ast.FunctionDef)
    }
    assert {name for name in declared if name[0] != "_"} == {
        name for name in vars(owner) if name[0] != "_"
    }, owner
    for name, node in declared.items():
        if isinstance(node, ast.ClassDef) and name[0] != "_":
            expect_as_declared(node.body, getattr(owner, name))
        elif isinstance(node, ast.FunctionDef):
            real = getattr(owner, name)
            is_property = any(ast.unparse(each) == "property" for each in node.decorator_list)
            assert is_property == isinstance(real, property), name
            for signature, *_ in getattr(real, "__nb_signature__", ())[:1]:
                theirs = ast.parse(signature.replace("\\", "").replace("::", ".") + ": ...").body[0]
                pairs = zip(parameter_names(node), parameter_names(theirs), strict=True)
                assert all(a == b or b.startswith("arg") for a, b in pairs), signature


def test_the_stub_passes_stubtest(tmp_path):
    pytest.importorskip("mypy", reason="needs mypy")
    command = [sys.executable, "-m", "mypy.stubtest", "--concise", "samebits._core"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stderr == ""
    assert [line for line in done.stdout.splitlines() if not re.search(OF_NANOBIND, line)] == []


def test_the_stub_declares_what_the_module_has():
    """stubtest cannot see the parameters of nanobind's functions."""
    expect_as_declared(ast.parse((ROOT / "python/samebits/_core.pyi").read_text()).body, _core)


@pytest.mark.parametrize("module", [*MODULES, pytest_samebits], ids=lambda each: each.__name__)
def test_a_module_shows_just_what_it_exports(module):
    shown = {
        name for name, value in vars(module).items() if name[0].isalpha() and value not in MODULES
    }
    assert shown == set(module.__all__) - {"__version__"}


@pytest.mark.parametrize("module", MODULES, ids=lambda each: each.__name__)
def test_what_is_public_has_a_docstring(module):
    public = [getattr(module, name) for name in module.__all__ if name != "__version__"]
    methods = [
        member
        for each in filter(inspect.isclass, public)
        for name, member in vars(each).items()
        if inspect.isfunction(member) and name[0] != "_"
    ]
    assert [each for each in public + methods if not each.__doc__] == []


def test_the_command_is_the_program():
    version = subprocess.run([*COMMAND, "--version"], capture_output=True, text=True, check=True)
    assert samebits.__version__ in version.stdout
    assert subprocess.run([*COMMAND, "--magic"], capture_output=True, check=False).returncode == 2


def test_the_program_is_told_this_interpreter_unless_another_is_named(monkeypatch):
    monkeypatch.delenv("SAMEBITS_PYTHON", raising=False)
    assert _program.environment() == {**os.environ, "SAMEBITS_PYTHON": sys.executable}
    monkeypatch.setenv("SAMEBITS_PYTHON", "another")
    assert _program.environment()["SAMEBITS_PYTHON"] == "another"
