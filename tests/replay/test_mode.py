"""What no recording of one GPU shows: several devices, refusals, files, and leaving."""

import ast
import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.attention.bias import causal_lower_right
from torch.utils.checkpoint import checkpoint

import samebits
from samebits.torch import NotModelled, _traces
from samebits.torch._replay import autocast, draws, private

HERE = Path(__file__)


def randn(seed, *size, skipped=0):
    """The recipe's, which recordings anchor."""
    generator = samebits.torch.Generator(seed, gpu="h100-sxm").set_offset(4 * skipped)
    return torch.from_dlpack(generator.randn(*size))


def test_counts_no_memory(h100):
    torch.ones(9, device="cuda")
    assert torch.cuda.memory_stats()["allocated_bytes.all.peak"] == 0


def test_each_device_has_a_generator(h100):
    torch.manual_seed(3)
    first = torch.randn(9, device="cuda")
    with torch.cuda.device(1):
        second, third = torch.randn(9, device="cuda"), torch.randn_like(first)
        torch.cuda.manual_seed(4)
    fourth = torch.randn_like(second)
    assert [each.device.index for each in (first, second, third, fourth)] == [0, 1, 0, 1]
    assert first.cpu().equal(randn(3, 9)) and second.cpu().equal(randn(3, 9))
    assert third.cpu().equal(randn(3, 9, skipped=1)) and fourth.cpu().equal(randn(4, 9))
    with pytest.raises(RuntimeError, match="cuda:0 and cuda:1"):
        first + second
    with pytest.raises(RuntimeError, match="--devices"):
        first.to("cuda:2")


def test_gradients_cross_devices(h100):
    x = torch.arange(3.0, requires_grad=True)
    (x.cuda().square().to("cuda:1") * 2).sum().backward()
    assert x.grad.tolist() == [0, 4, 8]


def test_a_backward_pass_runs_on_its_nodes_device(h100):
    weight = torch.ones(8, device=1, requires_grad=True)
    with torch.cuda.device(1):
        out = checkpoint(lambda x: x * torch.rand(8, device="cuda"), weight, use_reentrant=False)
    out.sum().backward()
    assert weight.grad.equal(out) and torch.cuda.current_device() == 0


def test_each_replica_of_data_parallel_has_its_devices_mask(h100):
    torch.manual_seed(6)
    layer = nn.Sequential(nn.PReLU(), nn.Dropout()).cuda(0)
    out = nn.DataParallel(layer)(-torch.ones(4, 8))
    out.sum().backward()
    mask = torch.from_dlpack(samebits.torch.Generator(6, torch="2.11").dropout_mask(0.5, (2, 8)))
    assert (out != 0).cpu().equal(mask.repeat(2, 1)) and layer[0].weight.grad == -4 * mask.sum()


def test_a_hooks_exception_reaches_the_caller(h100):
    out = torch.ones(3, device="cuda", requires_grad=True) * 2
    out.register_hook(lambda gradient: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        out.sum().backward()


def test_a_custom_operator_keeps_its_rules_for_cuda(h100):
    @torch.library.custom_op("samebits_test::shifted", mutates_args=())
    def shifted(x: torch.Tensor) -> torch.Tensor:
        return x + 1

    shifted.register_kernel("cuda", lambda x: x + 100)
    torch.library.register_autocast("samebits_test::shifted", "cuda", torch.float16)
    with torch.autocast("cuda"):
        out = shifted(torch.zeros(1, device="cuda"))
    assert (out.item(), out.dtype) == (100, torch.float16)


def test_a_seed_from_before_counts():
    torch.manual_seed(11)
    with samebits.torch.replay("h100-sxm"):
        assert torch.randn(5, device="cuda").cpu().equal(randn(11, 5))


ARITHMETIC = {
    "remainder": lambda x: x.take_along_dim(x.argsort(1), 1) % 0.3,
    "negated view": lambda x: torch.complex(x, x).conj().imag.clone(),
    "conjugate": lambda x: torch.complex(x, x).mH @ torch.complex(x, -x),
    "out": lambda x: torch.sort(x, out=(x.new_empty(0), x.new_empty(0, dtype=torch.long)))[0],
    "small out": lambda x: torch.add(x.repeat(99, 99), 1, out=x.new_zeros(1)),
    "out in a view": lambda x: (y := x.clone(), torch.neg(x[1], out=y[0, :0]), y)[2],
    "within one storage": lambda x: (y := x.clone(), y[0].add_(y[1]), y)[2],
    "sliced in place": lambda x: (y := x.clone(), y[1:, ::2].mul_(3), y)[2],
    "masked": lambda x: x[x > 0].unique(),
    "sparse": lambda x: (x.to_sparse() * 2).to_dense(),
    "batched attention": lambda x: torch.vmap(F.scaled_dot_product_attention)(*[x[None]] * 3),
    "attention": lambda x: F.scaled_dot_product_attention(*[x[None, None]] * 3),
}


@pytest.mark.parametrize("compute", ARITHMETIC.values(), ids=ARITHMETIC)
def test_arithmetic_is_the_cpus(h100, compute):
    x = torch.randn(4, 8)
    assert compute(x.cuda()).is_cuda and compute(x.cuda()).cpu().equal(compute(x))


def test_a_kernel_that_lacks_16_bits_is_widened(h100):
    x = torch.randn(4, 4).half()
    assert x.cuda().trace().cpu().equal(x.float().trace().half())


MISTAKES = {
    "mean": lambda x: torch.normal(x.cpu(), x),
    "layer": lambda x: nn.LSTM(4, 4)(x),
    "mask": lambda x: F.scaled_dot_product_attention(x, x, x, x.cpu()),
    "out": lambda x: torch.sum(x, (0, 1), out=torch.tensor(0.0)),
    "overlap": lambda x: x[1:].addcmul_(x[1:].clone(), x[:-1]),
}


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES)
def test_what_fails_on_a_gpu_fails(h100, mistake):
    with pytest.raises(RuntimeError, match=r"same device|single memory location"):
        mistake(torch.ones(4, 4, device="cuda"))


@pytest.mark.skipif(torch.version.cuda is None, reason="PyTorch refuses it in this build")
@pytest.mark.filterwarnings("ignore")
def test_a_default_tensor_type_lasts_as_long_as_the_replay():
    with samebits.torch.replay("h100-sxm"):
        torch.set_default_tensor_type("torch.cuda.FloatTensor")
        torch.manual_seed(9)
        assert torch.Tensor(3).normal_().cpu().equal(randn(9, 3))
    assert torch.empty(1).is_cpu


def test_a_program_can_hide_the_gpu_from_itself(h100, monkeypatch):
    with samebits.torch.replay("a100"):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
        assert not torch.cuda.is_available()


def with_own_kernel():
    @torch.library.custom_op("samebits_test::noise", mutates_args=(), device_types="cpu")
    def noise(x: torch.Tensor) -> torch.Tensor:
        return torch.rand_like(x)

    noise(torch.ones(3).cuda())


def unordered_graph():
    x = torch.ones(9).cuda()
    torch.compile(lambda x: (torch.poisson(x), torch.rand_like(x)))(x)


def ones(*size):
    return torch.ones(size, dtype=torch.float16).cuda()


REFUSED = {
    "aten.lstm": lambda: nn.LSTM(2, 2, 2, dropout=0.5).cuda()(ones(1, 2).float()),
    "flash_attention": lambda: torch._scaled_dot_product_flash_attention(*[ones(1, 1, 8, 8)] * 3),
    "torch.distributed": lambda: torch.distributed.init_process_group("nccl"),
    "flash_attention.default": lambda: F.scaled_dot_product_attention(
        ones(1, 1, 4, 8), *[ones(1, 1, 8, 8)] * 2, causal_lower_right(4, 8), 0.25
    ),
    "aten.scaled_dot_product_attention": lambda: torch.vmap(
        lambda q: F.scaled_dot_product_attention(q, q, q, None, 0.25), randomness="different"
    )(ones(2, 1, 1, 8, 8)),
    "aten.set_": lambda: ones(1).set_(ones(4).untyped_storage(), 0, (5,)),
    "resize_": lambda: ones(4).untyped_storage().resize_(0),
    "CUDAGraph": lambda: torch.cuda.CUDAGraph(),
    "aten.normal": lambda: torch.normal(ones(3), ones(3).double()),
    "aten.mm.dtype": lambda: torch.mm(ones(2, 2).float(), ones(2, 2).float(), torch.float32),
    "samebits_test.noise": with_own_kernel,
    "aten.poisson": unordered_graph,
}


@pytest.mark.parametrize("operator", REFUSED)
def test_a_refusal_names_the_operator_and_the_line(h100, operator):
    with pytest.raises(RuntimeError, match=rf"cannot replay .*{operator}.* at .*{HERE.name}:\d+"):
        REFUSED[operator]()


def test_an_unknown_mask_is_refused():
    with samebits.torch.replay("b200", torch="2.11"), pytest.raises(NotModelled, match="cuDNN"):
        F.scaled_dot_product_attention(*[ones(1, 1, 8, 8)] * 3, dropout_p=0.25)


def test_an_operator_that_autocast_gains_is_refused(h100, monkeypatch):
    monkeypatch.setattr(autocast, "_LOWER", [])
    with torch.autocast("cuda"), pytest.raises(NotModelled, match=r"aten\.mm"):
        ones(2, 2).mm(ones(2, 2))


def test_the_tables_have_this_releases_operators():
    def names(is_wanted):
        operators = private.aten_operators().values()
        return {op.overloadpacket.__name__ for op in operators if is_wanted(op)}

    known = {*autocast._LOWER, *autocast._FLOAT32, *autocast._WIDEST}
    cast = names(lambda op: private.has_kernel(op, "AutocastCUDA"))
    assert cast - known <= {"binary_cross_entropy", "_cudnn_rnn"}
    seeded = names(lambda op: torch.Tag.nondeterministic_seeded in op.tags)
    assert names(lambda op: "Generator" in str(private.schema(op))) <= seeded
    assert {name.partition(".")[0] for name in draws._SAMPLERS} <= seeded


def test_a_gpus_checkpoint_opens(h100):
    saved = torch.load(HERE.with_name("gpu_checkpoint.pt"), weights_only=False)
    net = nn.Linear(3, 2, device="cuda")
    net.load_state_dict(saved["net"])
    torch.optim.Adam(net.parameters(), fused=True).load_state_dict(saved["optimiser"])
    assert net.weight.equal(saved["net"]["weight"])
    torch.cuda.set_rng_state(saved["rng"])
    assert torch.randn_like(saved["next"]).equal(saved["next"])
    assert torch.randn(7, device="cuda", generator=saved["generator"]).equal(saved["own next"])


def test_plain_pytorch_opens_a_checkpoint(tmp_path):
    with samebits.torch.replay("h100-sxm"):
        torch.manual_seed(2)
        torch.save([torch.randn(6, device="cuda")[2:], torch.Generator()], tmp_path / "saved.pt")
    assert b"samebits" not in (tmp_path / "saved.pt").read_bytes()
    assert torch.load(tmp_path / "saved.pt", "cpu", weights_only=False)[0].equal(randn(2, 6)[2:])


def attributes():
    owners = torch, torch._C, torch.Tensor, torch.UntypedStorage, torch.cuda, torch.nn.init
    return [dict(vars(each)) for each in owners], dict(os.environ)


def test_leaving_restores_pytorch():
    with samebits.torch.replay("a100"):
        pass
    before, had_gpu = attributes(), torch.cuda.is_available()
    with pytest.raises(ZeroDivisionError), samebits.torch.replay("a100"):
        with samebits.torch.replay("h100-sxm"):
            assert torch.cuda.get_device_capability() == (9, 0)
        assert torch.cuda.get_device_capability() == (8, 0)
        kept = torch.arange(3.0).cuda()
        raise ZeroDivisionError
    assert attributes() == before
    assert torch.cuda.is_available() == torch.accelerator.is_available() == had_gpu
    assert (kept + 1).tolist() == [1, 2, 3]
    with pytest.raises(NotModelled, match="has been left"):
        torch.rand_like(kept)


def draw_in_child(path):
    torch.manual_seed(5)
    torch.save(torch.randn(4, device="cuda" if torch.cuda.is_available() else "cpu").cpu(), path)


def test_a_spawned_worker_replays(h100, tmp_path):
    worker = multiprocessing.get_context("spawn").Process(
        None, draw_in_child, args=[tmp_path / "x"]
    )
    with samebits.torch.trace(tmp_path / "trace"):
        worker.start()
        worker.join()
    assert [(x.process, x.seed) for x in _traces.read(tmp_path / "trace")] == [(worker.name, 5)]
    assert torch.load(tmp_path / "x").equal(randn(5, 4))


def test_importing_samebits_imports_no_pytorch(h100):
    check = "import sys, samebits.torch; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_one_file_uses_private_api():
    def is_private(node):
        if isinstance(node, ast.ImportFrom):
            return node.module.startswith("torch.") and "._" in node.module
        is_hidden = isinstance(node, ast.Attribute) and node.attr[0] == "_" and node.attr[1] != "_"
        return is_hidden and ast.unparse(node).startswith(("torch.", "Tensor.", "op.", "tensor."))

    files = Path(samebits.torch.__file__).parent.rglob("*.py")
    users = [x.name for x in files if any(map(is_private, ast.walk(ast.parse(x.read_text()))))]
    assert users == ["private.py"]
