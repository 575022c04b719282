"""The faults of FlagGems 5.3.4 and of cuRAND in docs/findings.md, shown without samebits."""

import pytest


@pytest.fixture
def gems(newest_gems, torch):
    torch.manual_seed(0)
    return newest_gems


@pytest.fixture
def full(torch, cuda):
    return lambda count, value=0.0: torch.full((count,), value, device=cuda)


@pytest.mark.parametrize(
    ("draw", "shift"),
    [
        (lambda gems, x: gems.normal_(x), 28),
        (lambda gems, x: gems.log_normal_(x), 28),
        (lambda gems, x: gems.bernoulli_(x), 28),
        (lambda gems, x: gems.geometric_(x), 28),
        (lambda gems, x: gems.randint(1000, x.shape, device=x.device), 28),
        (lambda gems, x: gems.randint_like(x, 1000), 28),
        (lambda gems, x: gems.alpha_dropout(x), 28),
        (lambda gems, x: gems.normal_tensor_tensor(x, x + 1), 28),
        (lambda gems, x: gems.poisson(x + 4), 25),
    ],
)
def test_the_next_call_repeats_most_of_a_small_one(gems, full, draw, shift):
    first, second = (draw(gems, full(100)) for _ in range(2))
    assert first[shift:].equal(second[:-shift])


def test_so_does_bernoulli_of_a_tensor(gems, full):
    first, second = (gems.bernoulli(full(64, 0.5)) for _ in range(2))
    assert first[16:].equal(second[:-16])


def test_the_counter_wraps_at_2_to_the_32(gems, full, torch):
    def channels(offset):
        torch.cuda.default_generators[0].set_offset(offset)
        return gems.feature_dropout(full(104, 1.0).view(1, -1), 0.5)[0]

    assert channels(2**32 - 4)[4:].equal(channels(0)[:-4])


def test_poisson_is_cut_and_shifted(gems, full):
    assert gems.poisson(full(2**24, 4.0)).max() == 11
    assert round(float(gems.poisson(full(2**26, 30.0)).double().mean()), 2) == 30.17


def test_randint_has_32_bits(gems, cuda):
    assert 2**31 < gems.randint(2**40, (2**20,), device=cuda).max() < 2**32


def test_geometric_can_be_infinite(gems, full, torch):
    torch.manual_seed(1)
    torch.cuda.default_generators[0].set_offset(91093888)
    assert gems.geometric_(full(3))[2].isinf()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_exponential_of_a_zero_uniform_is_87(gems, full, torch, dtype):
    torch.manual_seed(1)
    torch.cuda.default_generators[0].set_offset(9193731812)
    values = gems.exponential_(full(2**16).to(getattr(torch, dtype)))
    assert 87 <= values.max() <= 87.5  # The chance of a value above 87 is 10^-38.


def test_resolve_conj_loses_the_sign_of_zero(gems, torch, cuda):
    z = torch.ones(4, dtype=torch.complex64, device=cuda)
    with gems.use_gems():
        resolved = gems.resolve_conj(z.conj())
    assert z.conj().resolve_conj().imag.signbit().all()
    assert not resolved.imag.signbit().any()


def test_complex_randn_has_twice_the_variance(gems, torch, cuda):
    z = gems.randn((2**20,), dtype=torch.complex64, device=cuda)
    assert round(float(z.abs().square().mean()), 1) == 2


def test_normal_ignores_its_generator(gems, full, torch, cuda):
    first, second = (
        gems.normal_(full(9), generator=torch.Generator(cuda).manual_seed(1)) for _ in range(2)
    )
    assert not first.equal(second)


def test_exponential_does_not_compile_in_float64(gems, full, triton):
    with pytest.raises(triton.CompilationError):
        gems.exponential_(full(9).double())


def test_multinomial_of_one_sample_is_biased(gems, torch, cuda):
    weights = torch.tensor([0.99, 0.01], device=cuda).repeat(2**20, 1)
    with gems.use_gems():
        samples = gems.multinomial(weights, 1)
    assert samples.sum() < 100  # 10,486 are due.


def test_multinomial_mixes_up_the_sums_of_long_rows(gems, torch, cuda):
    with gems.use_gems():
        samples = gems.multinomial(torch.ones(2, 32768, device=cuda), 2**20, True)
    first, second = (float((row < 2048).double().mean()) for row in samples)
    assert (round(16 * first), round(16 * second)) == (1, 3)


def test_randperm_leaves_tied_keys_in_a_fixed_order(gems, torch, cuda):
    orders = torch.stack([gems.randperm(256, device=cuda) for _ in range(4096)])
    centred = orders.double() - 127.5
    correlation = (centred[:, 2:] * centred[:, :-2]).mean() / centred.square().mean()
    assert correlation < -0.02  # -1/255 is due, give or take 0.001.


def test_an_offset_of_curands_host_api_skips_only_half_as_many_doubles(cuda):
    cupy = pytest.importorskip("cupy")

    def doubles(offset):
        state = cupy.random.RandomState(1, method=cupy.cuda.curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)
        cupy.cuda.curand.setGeneratorOffset(state._generator, offset)
        return state.rand(2**18)

    assert cupy.isin(doubles(2**18), doubles(0)).sum() == 2**17
