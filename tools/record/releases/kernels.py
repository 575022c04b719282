"""The kernels that each release compiles, into a folder with a manifest.

Kernels are templates because releases disagree on how a constant is passed, and 2.0 takes any
annotated parameter for one.
"""

from __future__ import annotations

import importlib.util
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from record.releases.compiler import Compiler
from record.vectors import Entry, Question

BLOCK = 512

STREAM_KERNEL = """
@triton.jit
def kernel(out, seed, offset, count):
    i = tl.program_id(0) * {block} + tl.arange(0, {block})
    {outputs} = {call}
"""

# Between 1.1.0 and 1.1.1 the key had grown to 64 bits, and the uniform had not yet changed.
MANTISSA_UNIFORM = """
@triton.jit
def uniform(word):
    return ((word & 0x7FFFFF) | 0x3F800000).to(tl.float32, bitcast=True) - 1.0
"""

MATH_KERNEL = """
@triton.jit
def kernel(out, xs, ys, zs):
    i = tl.program_id(0) * {block} + tl.arange(0, {block})
    x = tl.load(xs + i)
    y = tl.load(ys + i)
    z = tl.load(zs + i)
    tl.store(out + i, {expression})
"""

UNARY = ["exp", "exp2", "log", "log2", "cos", "sin", "sqrt", "sqrt_rn", "rsqrt", "abs", "erf"]
OPERANDS = dict.fromkeys([*UNARY, "floor", "ceil"], "x")
OPERANDS.update(fdiv="x, y", div_rn="x, y", fma="x, y, z")


def is_release(version: str, label: str) -> bool:
    """Whether 3.6.0+git1a2b is a release that the label 3.6 or 3.6.0 stands for."""
    return version == label or version.startswith((f"{label}.", f"{label}+"))


def width_of(question: Question) -> int:
    return 4 if question.fields["recipe"].endswith("4x") else 1


def stream_kernel(compiler: Compiler, question: Question, folder: Path) -> Entry:
    function, params = question.fields["recipe"].removeprefix("triton."), question.fields["params"]
    width, offset_bits = width_of(question), int(params.get("offset-bits", 32))
    rounds = int(params.get("rounds", 10))
    call = f"tl.{function}(seed, offset + i{'' if rounds == 10 else f', {rounds}'})"
    names = [f"r{j}" for j in range(width)]
    source = STREAM_KERNEL.format(block=BLOCK, outputs=", ".join(names), call=call)
    for j, name in enumerate(names):
        source += f"    tl.store(out + {width} * i + {j}, {name}, mask={width} * i + {j} < count)\n"
    element, pointer = "float32", "*fp32"
    if function.startswith("randint"):
        bits = offset_bits if compiler.release < (3, 4) else 32
        element, pointer = f"uint{bits}", f"*i{bits}"
    types = [pointer, compiler.integer_type(int(params["seed"])), f"i{offset_bits}", "i32"]
    return {"image": compiler.build(source, types, folder), "element": element}


def math_images(compiler: Compiler, folder: Path) -> dict[str, str]:
    """A kernel for each function that the release has, under its plainest name."""
    tl = compiler.language
    expressions = {"negate": "-x", "divide": "x / y"}
    for name, operands in OPERANDS.items():
        for prefix in ("tl.libdevice", "tl.math", "tl"):
            if hasattr(tl if prefix == "tl" else getattr(tl, prefix[3:], None), name):
                expressions[name] = f"{prefix}.{name}({operands})"
    if hasattr(tl, "umulhi"):
        expressions["umulhi.int32"] = "tl.umulhi(x, y)"
        expressions["umulhi.int64"] = "tl.umulhi(x.to(tl.int64), y.to(tl.int64)).to(tl.int32)"
    return {
        name: compiler.build(
            MATH_KERNEL.format(block=BLOCK, expression=expression),
            ["*i32" if name.startswith("umulhi") else "*fp32"] * 4,
            folder,
        )
        for name, expression in expressions.items()
    }


def label_of(question: Question, default: str) -> str:
    return str(question.fields["params"].get("triton", default))


def fill_folder(
    compiler: Compiler, folder: Path, questions: Sequence[Question], with_math: bool = False
) -> None:
    """The folder's name is the release's."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = {
        "label": folder.name,
        "capability": compiler.capability,
        "streams": {str(each): stream_kernel(compiler, each, folder) for each in questions},
        "math": math_images(compiler, folder) if with_math else {},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))


def compile_release(kernels: Path, capability: int, questions: Sequence[Question]) -> None:
    """Adds the importable release's maths, and the cases that name it, to `kernels`."""
    questions = [each for each in questions if each.system == "triton"]
    with tempfile.TemporaryDirectory() as scratch:
        compiler = Compiler(Path(scratch), capability)

        def add(version: str, with_math: bool) -> None:
            own = [each for each in questions if is_release(version, label_of(each, version))]
            fill_folder(compiler, kernels / version, own, with_math)
            print(f"wrote {kernels / version}: {len(own)} cases")

        add(compiler.version, with_math=True)
        if compiler.version == "1.1.1":
            uniform = compiler.define(MANTISSA_UNIFORM).uniform
            compiler.language.random.uint32_to_uniform_float = uniform
            add("1.1-dev", with_math=False)


def compile_installed(
    kernels: Path, capability: int, questions: Sequence[Question], baseline: str
) -> None:
    """Adds the cases that name the importable release, if there is one, or the baseline."""
    if importlib.util.find_spec("triton") is None:
        return
    with tempfile.TemporaryDirectory() as scratch:
        compiler = Compiler(Path(scratch), capability)
        labels = [(each, label_of(each, baseline)) for each in questions]
        own = [
            each
            for each, label in labels
            if is_release(label, baseline) or is_release(compiler.version, label)
        ]
        fill_folder(compiler, kernels / compiler.version, own)
