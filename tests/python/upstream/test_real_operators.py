"""The Generator beside PyTorch's own on a GPU, on drawn seeds, shapes, dtypes and layouts."""

import math
import os
import random

import numpy as np
import pytest

import samebits
from samebits.torch import Generator

TRIALS = int(os.environ.get("SAMEBITS_PROPERTY_TRIALS", "12"))
FLOATS = ["float32", "float16", "bfloat16", "float64"]
INTEGERS = ["int64", "int32", "int16", "int8", "uint8"]
DROPOUTS = ["dropout", "dropout_", "feature_dropout", "alpha_dropout", "feature_alpha_dropout"]


class Trial:
    """Both generators in one state, and tensors that are alike on the CPU and on the GPU."""

    def __init__(self, torch, name):
        self.torch, self.random = torch, random.Random(name)
        seed, offset = self.random.getrandbits(64), 4 * self.random.getrandbits(34)
        gpu = torch.cuda.get_device_properties(0)
        self.real = torch.cuda.default_generators[0].manual_seed(seed)
        self.real.set_offset(offset)
        self.ours = Generator(seed, gpu=gpu, torch=torch.__version__).set_offset(offset)
        self.host = torch.Generator().manual_seed(seed)

    def shape(self, rank=None):
        """Now and then beyond any GPU's threads."""
        rank = rank or self.random.randint(2, 4)
        bits = self.random.choice([4, 10, 14, 14, 23])
        return tuple(self.random.randint(1, round(2 ** (bits / rank))) for _ in range(rank))

    def pair(self, shape, dtypes=FLOATS, low=-3.0, high=3.0, is_strided=True):
        """In any order of dimensions, perhaps with gaps, and perhaps misaligned."""
        torch, pick = self.torch, self.random.choice
        strides, stride = [0] * len(shape), 1
        order = list(reversed(range(len(shape))))
        if is_strided and pick([0, 1]):
            self.random.shuffle(order)
        for dim in order:
            strides[dim] = stride
            stride *= shape[dim] + (pick([0, 0, 0, 1]) if is_strided else 0)
        start = pick([0, 0, 1, 2, 4]) if is_strided else 0
        storage = torch.empty(start + stride).uniform_(low, high, generator=self.host)
        storage = storage.to(getattr(torch, pick(dtypes)))
        return [each.as_strided(shape, strides, start) for each in (storage, storage.cuda())]

    def expect(self, ours, real):
        torch = self.torch
        ours = ours if isinstance(ours, torch.Tensor) else torch.from_dlpack(ours)
        assert (ours.dtype, ours.shape) == (real.dtype, real.shape)
        bits = [each.flatten().clone().view(torch.uint8).cpu() for each in (ours, real)]
        assert torch.equal(*bits), (real.dtype, real.shape, real.stride())
        assert self.ours.get_offset() == self.real.get_offset()


def in_place(method, *law, dtypes=FLOATS):
    def check(t):
        x, y = t.pair(t.shape(), dtypes, 0, 1)
        t.expect(getattr(t.ours, method)(*law, out=x), getattr(y, f"{method}_")(*law))

    return check


def trunc_normal(t):
    x, y = t.pair(t.shape())
    law = t.random.choice([(0, 0.02, -2, 2), (0.3, 1.7, -1.1, 2.9), (0, 1, 0.7, 1.6)])
    t.expect(t.ours.trunc_normal(*law, out=x), t.torch.nn.init.trunc_normal_(y, *law))


def bernoulli_of_tensor(t):
    p, q = t.pair(t.shape(), low=0, high=1)
    t.expect(t.ours.bernoulli(p), t.torch.bernoulli(q))
    x, y = t.pair(p.shape, [*FLOATS, "uint8", "bool"], 0, 1)
    t.expect(t.ours.bernoulli(p, out=x), y.bernoulli_(q))


def normal_of_tensors(t):
    mean, real_mean = t.pair(t.shape())
    std, real_std = t.pair(mean.shape[1:], [str(mean.dtype)[6:]], low=0)
    t.expect(t.ours.normal(mean, std), t.torch.normal(real_mean, real_std))
    t.expect(t.ours.normal(mean, 0.37), t.torch.normal(real_mean, 0.37))
    t.expect(t.ours.normal(1.1, std), t.torch.normal(1.1, real_std))


def of_one_tensor(method, operator, high):
    def check(t):
        x, y = t.pair(t.shape(), low=0, high=t.random.choice([1, high]))
        t.expect(getattr(t.ours, method)(x), getattr(t.torch, operator)(y))

    return check


def binomial(t):
    n, real_n = t.pair(t.shape(), low=0, high=t.random.choice([30, 5000]))
    p, real_p = t.pair(n.shape, [str(n.dtype)[6:]], 0, 1)
    t.expect(t.ours.binomial(n, p), t.torch.binomial(real_n, real_p))


def rrelu(t):
    x, y = t.pair(t.shape())
    t.expect(t.ours.rrelu(x, 0.1, 0.7), t.torch.rrelu(y, 0.1, 0.7, True))


def dropout(t):
    x, y = t.pair(t.shape())
    operator, p = t.random.choice(DROPOUTS), t.random.randint(1, 99) / 100
    before = t.ours.get_offset()
    if operator == "dropout_":
        return t.expect(t.ours.dropout(x, p, operator=operator), t.torch.dropout_(y, p, True))
    output = getattr(t.torch, operator)(y.requires_grad_(), p, True)
    t.expect(t.ours.dropout(x, p, operator=operator), output.detach())
    gradient, real_gradient = t.pair(x.shape, [str(x.dtype)[6:]])
    ours = t.ours.set_offset(before).dropout_gradient(x, gradient, p, operator=operator)
    return t.expect(ours, t.torch.autograd.grad(output, y, real_gradient)[0])


def multinomial(t):
    rows, categories = t.shape(2)
    weights, real = t.pair((rows + 1, categories), low=0.01, high=1)
    samples, replacement = t.random.randint(1, min(categories, 80)), t.random.choice([False, True])
    ours = t.ours.multinomial(weights, samples, replacement)
    t.expect(ours, t.torch.multinomial(real, samples, replacement))
    t.expect(t.ours.multinomial(weights[0], samples), t.torch.multinomial(real[0], samples))


def randperm(t):
    n = math.prod(t.shape())
    t.expect(t.ours.randperm(n), t.torch.randperm(n, device="cuda"))


CHECKS = {
    "uniform": in_place("uniform", -0.3, 1.7),
    "normal": in_place("normal", 0.3, 1.7),
    "exponential": in_place("exponential", 1.7),
    "geometric": in_place("geometric", 0.2, dtypes=FLOATS + INTEGERS),
    "bernoulli": in_place("bernoulli", 0.3, dtypes=[*FLOATS, *INTEGERS, "bool"]),
    "random": in_place("random", dtypes=[*FLOATS, *INTEGERS, "bool"]),
    "random_from": in_place("random", 1, None, dtypes=FLOATS + INTEGERS),
    "random_to": in_place("random", 100, dtypes=FLOATS + INTEGERS),
    "gamma": of_one_tensor("standard_gamma", "_standard_gamma", 50),
    "dirichlet": of_one_tensor("dirichlet", "_sample_dirichlet", 50),
    "poisson": of_one_tensor("poisson", "poisson", 5000),
    **{each.__name__: each for each in (trunc_normal, bernoulli_of_tensor, normal_of_tensors)},
    **{each.__name__: each for each in (binomial, rrelu, dropout, multinomial, randperm)},
}


@pytest.mark.parametrize("trial", range(TRIALS))
@pytest.mark.parametrize("name", CHECKS)
def test_operator(torch, cuda, name, trial):
    CHECKS[name](Trial(torch, f"{name} {trial}"))


def test_a_compiled_graph_has_a_seed_for_each_operator_and_advances_once(torch, cuda):
    if "2.13" <= torch.__version__ < "2.15":
        pytest.skip("the stream depends on how Inductor fuses")

    @torch.compile
    def graph(x):
        return torch.randn_like(x), torch.nn.functional.dropout(x, 0.3) != 0, torch.rand_like(x)

    t = Trial(torch, "graph")
    call = {"seed": t.ours.initial_seed(), "offset": t.ours.get_offset(), "shape": (37, 75)}
    outputs = graph(torch.ones(37, 75, device=cuda))
    t.ours.set_offset(call["offset"] + 4)
    for op, (name, law) in enumerate([("randn", {}), ("dropout", {"p": 0.3}), ("rand", {})]):
        ours = samebits.generate(
            f"torch.compile.{name}", op=op, torch=torch.__version__, **call, **law
        )
        t.expect(ours.view(np.bool_) if law else ours, outputs[op])


@pytest.mark.parametrize("rank", range(6))
def test_a_dtensors_shard(torch, cuda, rank):
    tensors = pytest.importorskip("torch.distributed.tensor")
    store = pytest.importorskip("torch.testing._internal.distributed.fake_pg").FakeStore()
    torch.distributed.init_process_group("fake", rank=rank, world_size=6, store=store)
    try:
        mesh = tensors.init_device_mesh(cuda, (2, 3))
        t = Trial(torch, "dtensor")
        placements = [tensors.Shard(1), tensors.Shard(0)]
        real = tensors.empty(1001, 75, device_mesh=mesh, placements=placements).normal_()
        with t.ours.dtensor_shard((1001, 75), (3, 2), (rank % 3, rank // 3)) as size:
            ours = t.ours.randn(size)
        t.expect(ours, real.to_local())
    finally:
        torch.distributed.destroy_process_group()
