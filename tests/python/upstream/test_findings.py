"""Each finding of docs/findings.md, shown with PyTorch alone. Run with -rP to see the figures."""

import math

import pytest

floats = pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
narrow = pytest.mark.parametrize("dtype", ["float16", "bfloat16"])


@pytest.fixture(autouse=True)
def seeded(torch):
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(0)
        yield


@pytest.fixture
def dtype_(torch, dtype):
    return getattr(torch, dtype)


@floats
@pytest.mark.parametrize("operator", ["rand", "randn"])
def test_flaggems_second_call_repeats_the_first(torch, gems, set_block, operator, dtype_):
    set_block(256)
    first, second = (getattr(gems, operator)((100,), dtype=dtype_) for _ in range(2))
    assert torch.equal(first[28:], second[:72])


@narrow
def test_flaggems_rand_reaches_1(gems, dtype_):
    ones = int((gems.rand((2**20,), dtype=dtype_) == 1).sum())
    print(f"{ones} of 2^20 values are 1")
    assert ones > 0


@floats
def test_flaggems_order_follows_the_block(torch, gems, set_block, cuda, dtype_):
    def draw(block):
        set_block(block)
        torch.manual_seed(0)
        normal = gems.randn((4096,), dtype=dtype_)
        return normal, gems.exponential_(torch.empty_like(normal))

    for small, large in zip(draw(256), draw(512), strict=True):
        print(f"{int((small != large).sum())} of 4096 values differ")
        assert (small != large).sum() > 2048


@floats
def test_flaggems_exponential_second_call_repeats_the_first(torch, gems, set_block, cuda, dtype_):
    set_block(512)
    first, second = (gems.exponential_(torch.empty(128, dtype=dtype_, device=cuda)) for _ in "12")
    shift = 4 if dtype_ == torch.float32 else 32
    assert torch.equal(first[shift:], second[:-shift])


# These three leave the choice of BLOCK to FlagGems' own tuner.


def test_flaggems_exponential_gives_each_float32_twice(torch, gems, cuda):
    distinct = gems.exponential_(torch.empty(2**16, device=cuda)).unique().numel()
    own = torch.empty(2**16, device=cuda).exponential_().unique().numel()
    print(f"{distinct} of 65536 values are distinct, and {own} of PyTorch's")
    assert distinct < 0.54 * 2**16 and own > 0.99 * 2**16


@narrow
def test_flaggems_exponential_repeats_its_first_tile(torch, gems, cuda, dtype_):
    rows = gems.exponential_(torch.empty(16, 2048, dtype=dtype_, device=cuda))
    assert (rows == rows[0]).all()


@floats
def test_flaggems_exponential_has_no_small_values(torch, gems, cuda, dtype_):
    values = gems.exponential_(torch.empty(2**16, dtype=dtype_, device=cuda)).float()
    share, owed = float((values < 0.109).float().mean()), 1 - math.exp(-0.109)
    print(f"{share:.4f} of the values are below 0.109, not {owed:.4f}; the least is {values.min()}")
    assert share < owed / 10


def test_pytorch_randint_favours_low_values(torch, cuda):
    high = 2 * 10**8
    end = 2**32 % high
    share = float((torch.randint(high, (2**24,), device=cuda) < end).double().mean())
    print(f"{share:.4f} of the values are below {end}, not {end / high:.4f}")
    assert share - end / high > 0.01  # That is 80 standard deviations.


@narrow
@pytest.mark.parametrize("shape", [(8,), (64, 4096)])
def test_pytorch_16_bit_dropout_repeats_half_its_mask(torch, cuda, dtype_, shape):
    x = torch.ones(shape, dtype=dtype_, device=cuda)
    for _ in range(32):
        first, second = (torch.nn.functional.dropout(x, 0.5).view(-1, 8) for _ in range(2))
        assert torch.equal(first[:, 4:], second[:, :4])


@floats
def test_pytorch_dropout_at_width_2_repeats_its_mask(torch, cuda, dtype_):
    gpu = torch.cuda.get_device_properties(cuda)
    step = 2 * gpu.multi_processor_count * gpu.max_threads_per_multi_processor
    x = torch.ones(2 * step - 2, dtype=dtype_, device=cuda)
    first, second = (torch.nn.functional.dropout(x, 0.5) for _ in range(2))
    print(f"of {len(x)} elements, the first mask's last {step - 2} are the second's first")
    assert torch.equal(first[step:], second[: step - 2])


@pytest.mark.parametrize(("rate", "expected"), [(5, 0), (25, 0.21), (50, 0.6), (63, 0.68), (64, 0)])
def test_pytorch_poisson_calls_correlate_below_a_rate_of_64(torch, cuda, rate, expected):
    rates = torch.full((2**20,), float(rate), device=cuda)
    calls = torch.stack([torch.poisson(rates), torch.poisson(rates)])
    correlation = float(torch.corrcoef(calls)[0, 1])
    print(f"at rate {rate}, successive calls correlate by {correlation:.3f}")
    assert correlation == pytest.approx(expected, abs=0.01)  # That is 10 standard deviations.


def test_pytorch_cpu_generator_drops_the_seeds_high_half(torch):
    first, second = (torch.Generator().manual_seed(seed) for seed in (1, 1 + 2**32))
    assert torch.equal(torch.rand(100, generator=first), torch.rand(100, generator=second))


@narrow
def test_pytorch_16_bit_normal_on_the_cpu_has_zeros_and_no_tails(torch, dtype_):
    values = torch.randn(2**22, dtype=dtype_)
    zeros, largest = int((values == 0).sum()), float(values.abs().max())
    print(f"of 2^22 values, {zeros} are 0, and the largest is {largest}")
    assert zeros > 1000 and largest < 4  # A normal has 266 values beyond 4.


def test_flaggems_resolve_conj_leaves_complex128_unconjugated(torch, gems, cuda):
    z = torch.randn(4, 4, dtype=torch.complex128, device=cuda)
    assert gems.resolve_conj(z.conj()).equal(z)


def test_flaggems_resolve_conj_ignores_strides(torch, gems, cuda):
    z = torch.randn(8, 8, dtype=torch.complex64, device=cuda)[:, ::2].conj()
    assert not gems.resolve_conj(z).equal(z.resolve_conj())


def test_flaggems_resolve_conj_raises_on_a_small_odd_tensor(torch, triton, gems, cuda):
    with pytest.raises(triton.CompilationError, match="power of 2"):
        gems.resolve_conj(torch.randn(3, 5, 7, dtype=torch.complex64, device=cuda).conj())
