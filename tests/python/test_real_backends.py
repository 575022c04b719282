"""The suite on real Triton and PyTorch. Without a GPU, that is the interpreter and the CPU."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from samebits._backends.base import Array, BackendFailure
from suite_runs import run

INTERPRETER = "--backend triton --device interpreter"


def assert_all_pass(result):
    assert set(result.verdicts.values()) == {"pass"}, result.verdicts


@pytest.fixture
def triton_3_6(torch, triton):
    if triton.__version__ != "3.6.0":
        pytest.skip("these are the faults of Triton 3.6.0")


def test_the_interpreters_umulhi_is_signed(triton_3_6):
    result = run(INTERPRETER, "bitwise.umulhi.*.edges", "conj.flat.edges.complex64")
    assert result.status == 1
    assert result.verdicts == {
        "bitwise.umulhi.int32.edges": "fail signed-umulhi",
        "bitwise.umulhi.int64.edges": "error",
        "bitwise.umulhi.uint32.edges": "pass",
        "bitwise.umulhi.uint64.edges": "pass",
        "conj.flat.edges.complex64": "waived signed-zero",
    }


def test_the_interpreter_runs_every_kernel_in_every_layout(torch, triton):
    result = run(
        INTERPRETER,
        *("bitwise.philox4x32.*", "bitwise.uniform.triton.*", "bitwise.math.log.float32.*"),
        *("bitwise.triton.rand*.slice.*", "bitwise.triton.randn4x.s*", "bitwise.*s.*.slice.*"),
        *("bitwise.flaggems.cauchy.block-*", "bitwise.*.cauchy.offset-across-2p32"),
        *("conj.strided.r*", "conj.*.parts.*", "conj.flat.[em][mi]*", "conj.flat.rank0.*"),
    )
    ours = {name: verdict for name, verdict in result.verdicts.items() if ".torch." not in name}
    assert set(ours.values()) == {"pass"}, ours


def test_on_a_cpu_pytorch_is_held_to_what_needs_no_philox(torch):
    result = run("--backend torch --device cpu")
    assert result.status == 0
    assert "not Philox" in result.cases["bitwise.torch.normal.n5"]["reason"]
    assert "negative strides" in result.cases["conj.flat.reversed.complex64"]["reason"]
    for name in ("ks.torch.normal", "ks.torch.dropout", "conj.tiled.edges.complex64"):
        assert result.verdicts[name] == "pass"


def test_pytorchs_generator_must_end_at_the_next_offset(torch, monkeypatch):
    class MovesOnByFour(torch.Generator):
        def set_offset(self, offset):
            self.start = offset

        def get_offset(self):
            return getattr(self, "start", 0) + 4

    from samebits._backends.torch_backend import TorchBackend

    monkeypatch.setattr(torch, "Generator", MovesOnByFour)
    backend, out = TorchBackend("cpu"), Array.zeros("float32", (5,))
    request = {"seed": "1", "offset": "8", "shape": "5"}
    backend.fill("torch.uniform", request | {"next-offset": "12"}, out)
    with pytest.raises(BackendFailure, match="leaves the offset at 12, not at 16") as raised:
        backend.fill("torch.uniform", request | {"next-offset": "16"}, out)
    assert raised.value.cause == "wrong-offset"


def test_each_recipe_is_pytorchs_own_call_on_its_inputs(torch, monkeypatch):
    class Replays(torch.Generator):
        def set_offset(self, offset):
            pass

        def get_offset(self):
            return 0

    from samebits._backends.torch_backend import CALLS, RECIPES, TorchBackend

    assert CALLS.keys() == {name for name in RECIPES if name.startswith("torch.")}
    monkeypatch.setattr(torch, "Generator", Replays)
    backend, p = TorchBackend("cpu"), Array.zeros("float64", (1, 50))
    p.numpy()[...] = torch.linspace(0.1, 0.9, 50).numpy()
    whole = torch.from_numpy(p.numpy()).expand(4, 50)
    n, trials = Array.zeros("float64", (1,)), torch.full((4, 50), 30.0)
    n.numpy()[...] = 30
    for name, dtype, inputs, expected in [
        ("torch.bernoulli_tensor", "float32", [p], lambda: torch.empty(4, 50).bernoulli_(whole)),
        ("torch.gamma", "float32", [p], lambda: torch._standard_gamma(whole.float().contiguous())),
        ("torch.poisson", "float32", [p], lambda: torch.poisson(whole.float())),
        ("torch.binomial", "float32", [n, p], lambda: torch.binomial(trials, whole.float())),
        ("torch.geometric", "float32", [], lambda: torch.empty(4, 50).geometric_(0.2)),
        ("torch.randperm", "int64", [], lambda: torch.randperm(200).view(4, 50)),
    ]:
        out = Array.zeros(dtype, (2, 30))
        backend.fill(
            name, {"seed": "5", "offset": "0", "shape": "4,50", "p": "0.2"}, out, (1, 7), inputs
        )
        torch.manual_seed(5)
        assert out.numpy().tolist() == expected()[1:3, 7:37].tolist(), name


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--backend torch --device abacus", "knows no device 'abacus'"),
        ("--backend torch --device cuda:99", "finds no device 'cuda:99'"),
        ("--backend triton --device cpu", "try --device interpreter"),
    ],
)
def test_a_missing_device_gets_one_line(triton_3_6, flags, words):
    result = run(flags)
    assert (result.status, len(result.err.splitlines())) == (2, 1)
    assert words in result.err


def test_triton_on_a_gpu_has_the_references_bits(triton, cuda):
    assert_all_pass(run(f"--backend triton --device {cuda}", "*.umulhi.*", "*.triton.randn4x.s*"))


def test_a_kernel_that_does_not_compile_fails_its_case(triton_3_6, cuda):
    name = "bitwise.math.fdiv.float16.edges"  # It compiles from 3.9 on.
    result = run(f"--backend triton --device {cuda} --triton 3.9", name, "*.fdiv.float32.edges")
    assert result.verdicts[name] == "fail does-not-compile"
    assert result.verdicts["bitwise.math.fdiv.float32.edges"] == "pass"


def test_pytorch_on_a_gpu_has_the_references_bits(cuda):
    assert_all_pass(
        run(f"--backend torch --device {cuda}", "bitwise.torch.*.[cp]*", "*.torch.*.n4097")
    )


@pytest.mark.parametrize("message", ["CUDA error: out of memory", "no lowering for mulhi"])
def test_a_full_gpu_is_neither_absent_nor_a_compilers_fault(torch, monkeypatch, message):
    from samebits._backends.triton_backend import BackendFailure, Device, TritonBackend, Unsupported

    def refuse(*arguments, **keywords):
        raise RuntimeError(message)

    is_full = "memory" in message
    monkeypatch.setattr(torch, "empty", refuse)
    with pytest.raises(RuntimeError if is_full else Unsupported, match=message):
        Device("cpu")
    backend = SimpleNamespace(_compiled={}, compiling=nullcontext)
    with pytest.raises(RuntimeError if is_full else BackendFailure, match=message):
        TritonBackend._compile(backend, SimpleNamespace(__name__="k", warmup=refuse), (), {})
