import copy
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import samebits
from recordings import ROOT, document, inputs_of, keywords, raw, sha256, span, streams
from samebits.torch import Generator

LATENT = np.load(ROOT / "tests/data/torch_randn_latent.npy").reshape(1, 4, 64, 64)

# The parameters in PyTorch's order, with its defaults.
METHODS = {
    "torch.uniform": ("uniform", {"low": 0, "high": 1}),
    "torch.normal": ("normal", {"mean": 0, "std": 1}),
    "torch.log_normal": ("log_normal", {"mean": 1, "std": 2}),
    "torch.cauchy": ("cauchy", {"median": 0, "sigma": 1}),
    "torch.exponential": ("exponential", {"rate": 1}),
    "torch.bernoulli": ("bernoulli", {"p": 0.5}),
    "torch.randint": ("randint", {"low": 0, "high": None}),
    "torch.dropout": ("dropout_mask", {"p": 0.5}),
}


def generator_of(given):
    gpu = (given["sm_count"], given["threads_per_sm"]) if "sm_count" in given else None
    return Generator(given["seed"], gpu=gpu, torch=given["torch"]).set_offset(given["offset"])


def replay(generator, case, **options):
    given = keywords(case)
    method, defaults = METHODS[case["recipe"]]
    sampler = getattr(generator, method)
    size = given.get("shape", given["count"])
    options |= {
        name: given[name]
        for name in given.keys() & {"dtype", "strides", "operator", "storage_offset"}
    }
    if not defaults.keys() & given.keys():
        return sampler(size=size, **options)
    return sampler(*(given.get(name, value) for name, value in defaults.items()), size, **options)


def test_each_sampler_gives_its_recordings():
    cases = [case for case in streams("torch.", most=2**19) if case["recipe"] in METHODS]
    for case in cases:
        given = keywords(case)
        generator = generator_of(given)
        if {"slice", "shape"} <= case["params"].keys():
            continue  # A part is a box, and this slice is none.
        part = slice(*span(case)) if "slice" in case["params"] else None
        assert sha256(replay(generator, case, shard=part)) == case["sha256"], case["params"]
        assert generator.get_offset() == int(case["next_offset"])
    assert {case["recipe"] for case in cases} == METHODS.keys()


# Each takes the generator, the recipe's parameters and inputs, and the size.
OPERATORS = {
    "torch.geometric": lambda g, given, size, **more: g.geometric(given["p"], size, **more),
    "torch.bernoulli_tensor": lambda g, given, size, **more: g.bernoulli(given["p"], size, **more),
    "torch.gamma": lambda g, given, size, **more: g.standard_gamma(
        given["concentration"], size, **more
    ),
    "torch.poisson": lambda g, given, size, **more: g.poisson(given["rate"], size, **more),
    "torch.binomial": lambda g, given, size, **more: g.binomial(
        given["inputs"]["count"], given["inputs"]["prob"], size, **more
    ),
    "torch.dirichlet": lambda g, given, _, **more: g.dirichlet(given["concentration"], **more),
    "torch.multinomial": lambda g, given, size, **more: g.multinomial(
        given["weights"], np.atleast_1d(size)[-1], given.get("replacement", 0), **more
    ),
    "torch.randperm": lambda g, _, size, **more: g.randperm(int(np.prod(size)), **more),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_each_operator_gives_its_recordings(name):
    cases = [
        case
        for case in streams(name)
        if not {"slice", "strides", "column-major"} & case["params"].keys()
    ]
    assert cases
    for case in cases:
        inputs = inputs_of(case)
        given = inputs | keywords(case) | {"inputs": inputs}  # Binomial has an input named count.
        generator = generator_of(given)
        size = given.get("shape", given["count"])
        values = OPERATORS[name](generator, given, size, dtype=given.get("dtype"))
        assert sha256(values) == case["sha256"], case["params"]
        assert generator.get_offset() == int(case["next_offset"])


@pytest.mark.parametrize(
    ("name", "parameters", "inputs"),
    [
        ("torch.geometric", {"p": 0.2}, {}),
        ("torch.gamma", {}, {"concentration": np.linspace(0.1, 9, 100, dtype=np.float32)}),
        ("torch.randperm", {}, {}),
    ],
)
def test_each_operator_draws_its_recipe(name, parameters, inputs):
    generator = Generator(5, torch="2.11").set_offset(8)
    recipe = samebits.Recipe(name, torch="2.11", seed=5, offset=8, count=100, **parameters)
    values = OPERATORS[name](generator, parameters | inputs, 100)
    assert (values.dtype, raw(values)) == (recipe.dtype, raw(recipe.generate(inputs=inputs)))
    assert generator.get_offset() == recipe.next_offset


def test_a_recorded_program_is_replayed_with_its_states():
    generator = Generator(-20240229, gpu="h100-sxm", torch="2.11")
    for case in document("tests/data/torch_program.json")["cases"]:
        assert generator.get_state().tobytes().hex() == case["state_before"]
        restored = Generator(0, gpu="h200", torch="2.11").set_state(
            bytes.fromhex(case["state_before"])
        )
        assert sha256(replay(generator, case)) == sha256(replay(restored, case)) == case["sha256"]
        assert generator.get_state().tobytes().hex() == case["state_after"]


def test_what_pytorch_refuses_is_refused_and_draws_nothing():
    generator = Generator(1)
    for case in document("tests/data/torch_refusals.json")["cases"]:
        with pytest.raises(ValueError, match="must be"):
            replay(generator.set_offset(keywords(case).get("offset", 0)), case)
    assert generator.get_offset() == 0


def test_a_size_is_given_as_to_pytorch():
    shape = LATENT.shape
    for values in (
        Generator(1234, gpu="h200").randn(*shape),
        Generator(1234, gpu="h200").randn(shape),
        Generator(1234, gpu="h200").randn(size=list(shape)),
        Generator(1234, gpu="h200").randn(out=np.empty(shape, np.float32, order="F")),
    ):
        assert (values.shape, raw(values)) == (shape, raw(LATENT))
    assert Generator(1234).randn(()).shape == ()
    assert raw(Generator(5).rand(2, 3)) == raw(Generator(5).uniform(0, 1, 6))
    expected = raw(Generator(5).randint(0, 10, (7,)))
    assert raw(Generator(5).randint(10, (7,))) == expected
    assert raw(Generator(5).randint(3, high=13, size=7) - 3) == expected
    assert raw(Generator(5).randint(10, np.array([7]))) == expected
    assert raw(Generator(5).randint(3, 13, 7) - 3) == expected
    assert raw(Generator(5).randint(10, size=7)) == raw(Generator(5).randint(high=10, size=7))


def test_a_part_moves_the_generator_as_the_whole_does():
    generator = Generator(1234, gpu="h200")
    out = np.empty((64, 2), np.float32)
    assert generator.randn(LATENT.shape, shard=np.s_[0, 2, :, 5:7], out=out) is out
    assert (raw(out), generator.get_offset()) == (raw(LATENT[0, 2, :, 5:7]), 4)


def test_masks_are_boolean():
    mask = Generator(3, torch="2.11").dropout_mask(0.25, 64, dtype="bfloat16")
    out = np.zeros(64, bool)
    assert Generator(3, torch="2.11").dropout_mask(0.25, dtype="bfloat16", out=out) is out
    assert (mask.dtype, mask.tolist()) == (bool, out.tolist())
    coins = Generator(3).bernoulli(0.25, 64, dtype=bool)
    assert (coins.dtype, coins.tolist()) == (bool, Generator(3).bernoulli(0.25, 64).tolist())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: g.randn(20000), ValueError, "depends on the GPU.* gpu=samebits.Gpu"),
        (lambda g: g.randn(), TypeError, "give a size"),
        (lambda g: g.randn(2.0), TypeError, "size must be integers"),
        (lambda g: g.randn(2, size=2), TypeError, "twice"),
        (lambda g: g.randn(2, device="cuda"), TypeError, "unexpected keyword 'device'"),
        (lambda g: g.randn(4, out=np.empty(5, "f4")), ValueError, "shape"),
        (lambda g: g.randn(4, shard=4), IndexError, "outside"),
        (lambda g: g.randn(shard=0, out=np.empty(5, "f4")), TypeError, "whole tensor"),
        (lambda g: g.randn(out=np.empty(5, bool)), ValueError, "not .bool."),
        (lambda g: g.randint(9, (5,), dtype="complex64"), ValueError, "dtype must be int64 or"),
        (lambda g: g.randint(low=3, size=6), TypeError, "randint takes"),
        (lambda g: g.randint(1, 2, low=0, size=6), TypeError, "randint takes"),
        (lambda g: g.next("triton.rand", count=1), ValueError, "does not draw"),
        (lambda g: g.set_offset(6), ValueError, "multiple of 4"),
        (lambda g: g.set_state(bytes(5056)), ValueError, "16 bytes"),
        (lambda g: g.set_state(np.zeros(2, np.int64)), TypeError, "uint8"),
        (lambda g: g.manual_seed(2**64), ValueError, "seed must be from"),
        (lambda g: Generator(1, gpu="h100"), ValueError, "h100-sxm"),
        (lambda g: Generator(1, gpu=132), TypeError, "gpu must be"),
    ],
)
def test_a_call_that_raises_leaves_the_generator_alone(call, error, message):
    generator = Generator(1).set_offset(8)
    with pytest.raises(error, match=message):
        call(generator)
    assert (generator.initial_seed(), generator.get_offset()) == (1, 8)


def test_the_state_can_be_kept_and_moved():
    properties = SimpleNamespace(multi_processor_count=132, max_threads_per_multi_processor=2048)
    generator = Generator(-1, gpu=properties)
    assert generator.reserve(5) == (2**64 - 1, 0)
    for twin in (copy.copy(generator), pickle.loads(pickle.dumps(generator))):
        assert (twin.gpu, twin.reserve(1)) == (samebits.gpus()["h100-sxm"], (2**64 - 1, 8))
    assert generator.next("flaggems.cauchy", count=64).parameters["offset"] == 8
    assert raw(generator.manual_seed(1234).randn(LATENT.shape)) == raw(LATENT)


def test_threads_that_share_a_generator_get_each_draw_once():
    class BadCount:
        def __index__(self):
            time.sleep(0.001)  # Read after the call has reserved, so others get a chance to.
            return -1

    def draw(generator, index):
        if index % 2 == 0:
            return raw(generator.randn(16384))
        with pytest.raises(ValueError, match="threads"):
            generator.randn(16384, threads=BadCount())
        return b""

    shared, alone = Generator(7, gpu="t4"), Generator(7, gpu="t4")
    with ThreadPoolExecutor(8) as pool:
        drawn = sorted(pool.map(draw, [shared] * 100, range(100)))
    assert drawn == sorted(draw(alone, index) for index in range(100))


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float64", "complex64"])
def test_results_go_to_pytorch_with_no_copy(torch, name):
    case = next(
        case
        for case in streams("torch.normal", most=5000)
        if (case["recipe"], case["type"]) == ("torch.normal", name)
        and not {"slice", "strides"} & case["params"].keys()
    )
    given = keywords(case) | {"dtype": getattr(torch, name)}
    values = samebits.generate("torch.normal", **given)
    tensor = torch.from_dlpack(values)
    assert tensor.dtype == given["dtype"]
    assert tensor.data_ptr() == getattr(values, "bits", values).ctypes.data
    out = torch.empty(2 * len(tensor), dtype=tensor.dtype)[::2]
    samebits.generate("torch.normal", out=out, **given)
    for each in (tensor, out.contiguous()):
        assert sha256(each.view(torch.uint8).numpy()) == case["sha256"]


def test_a_parameter_is_written_only_without_gradients(torch):
    weights = torch.nn.Parameter(torch.empty(LATENT.shape))
    with pytest.raises(ValueError, match="no_grad"):
        Generator(1234, gpu="h200").randn(out=weights)
    with torch.no_grad():
        Generator(1234, gpu="h200").randn(out=weights)
    assert raw(weights.detach().numpy()) == raw(LATENT)
    with pytest.raises(ValueError, match="lazy conjugate"):
        Generator(1).randn(out=torch.empty(2, dtype=torch.complex64).conj())
    with pytest.raises(ValueError, match="not on meta"):
        Generator(1).randn(out=torch.empty(2, device="meta"))
