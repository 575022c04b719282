"""The stubs, the docstrings and the command."""

import ast
import inspect
import os
import subprocess
import sys

import pytest

import samebits
from recordings import ROOT
from samebits import _core, _program

COMMAND = [sys.executable, "-m", "samebits"]


def parameter_names(definition):
    arguments = definition.args
    return [each.arg for each in arguments.posonlyargs + arguments.args + arguments.kwonlyargs]


def expect_as_declared(declarations, owner):
    declared = {
        node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
        for node in declarations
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


def test_the_stub_declares_what_the_module_has():
    expect_as_declared(ast.parse((ROOT / "python/samebits/_core.pyi").read_text()).body, _core)


@pytest.mark.parametrize("module", [samebits, samebits.torch, samebits.triton])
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
