"""Audits of PyTorch's own operators. docs/findings.md explains each waiver."""

import pytest

from samebits.testing import assert_sound

floats = pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])


@floats
@pytest.mark.parametrize(("operator", "distribution"), [("rand", "uniform"), ("randn", "normal")])
def test_factory(torch, cuda, operator, distribution, dtype):
    def sampler(shape, dtype, device):
        return getattr(torch, operator)(shape, dtype=dtype, device=device)

    assert_sound(sampler, distribution, dtype=dtype, device=cuda)


# The parameters are in the order of each method's own.
IN_PLACE = {
    "uniform": {"low": -1, "high": 3},
    "normal": {"mean": 1, "std": 2},
    "cauchy": {"median": 0, "sigma": 1},
    "exponential": {"rate": 2},
    "log_normal": {"mean": 1, "std": 2},
    "bernoulli": {"p": 0.3},
}


@floats
@pytest.mark.parametrize("distribution", IN_PLACE)
def test_in_place(cuda, distribution, dtype):
    parameters = IN_PLACE[distribution]

    def sampler(out, generator):
        getattr(out, f"{distribution}_")(*parameters.values(), generator=generator)

    assert_sound(sampler, distribution, dtype=dtype, device=cuda, **parameters)


@floats
def test_bernoulli_of_a_tensor(torch, cuda, dtype):
    def sampler(out):
        return torch.bernoulli(torch.full_like(out, 0.25))

    assert_sound(sampler, "bernoulli", p=0.25, dtype=dtype, device=cuda)


@pytest.mark.parametrize(
    ("dtype", "high"),
    [("int16", 1000), ("float16", 1000), ("float32", 1000), ("int64", 2 * 10**8), ("int64", 2**40)],
)
def test_randint(torch, cuda, dtype, high):
    def sampler(shape, dtype, device):
        return torch.randint(high, shape, dtype=dtype, device=device)

    known = {"modulo-bias": "a 32-bit word is reduced modulo any range below 2^28"}
    waive = known if high == 2 * 10**8 else {}
    assert_sound(sampler, "randint", high=high, dtype=dtype, device=cuda, waive=waive)


@floats
def test_dropout(torch, cuda, dtype):
    def mask(out):
        return torch.nn.functional.dropout(torch.ones_like(out), 0.25).sign()

    # In float32, it shows only in a sample larger than twice the GPU's threads.
    known = {"stream-overlap": "at a width of 2 or 8, a call uses more counters than it reserves"}
    assert_sound(mask, "bernoulli", p=0.75, dtype=dtype, device=cuda, waive=known)


@pytest.mark.parametrize("rate", [5, 50, 500])
def test_poisson(torch, cuda, rate):
    def sampler(out, generator):
        return torch.poisson(torch.full_like(out, rate), generator=generator)

    reason = "a call reserves 20 words, and a count of k reads k + 1"
    known = dict.fromkeys(["correlated", "stream-overlap"], reason)
    assert_sound(
        sampler,
        "poisson",
        rate=rate,
        dtype="float32",
        device=cuda,
        waive=known if rate == 50 else {},
    )


@floats
def test_normal_on_the_cpu(torch, dtype):
    causes = {"float16": ["wrong-distribution"], "bfloat16": ["wrong-distribution", "repeats"]}
    waive = dict.fromkeys(causes.get(dtype, []), "its uniforms have only the bits of the dtype")
    assert_sound(torch.Tensor.normal_, "normal", dtype=dtype, device="cpu", waive=waive)
