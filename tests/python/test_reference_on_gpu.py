"""samebits.torch and samebits.triton beside the real ones."""

import numpy as np
import pytest

import samebits
from recordings import raw


def bytes_of(tensor):
    import torch

    return raw(tensor.contiguous().cpu().reshape(-1).view(torch.uint8).numpy())


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float64"])
@pytest.mark.parametrize("size", [(5, 7), (300, 1024)], ids=str)
def test_a_program_draws_as_on_the_gpu(torch, cuda, size, dtype):
    dtype = getattr(torch, dtype)
    torch.cuda.manual_seed(-77)
    ours = samebits.torch.Generator(0, gpu=torch.cuda.get_device_properties(cuda))
    ours.set_state(torch.cuda.get_rng_state())
    x = torch.empty(size, dtype=dtype, device=cuda)
    turned = torch.empty(size[::-1], dtype=dtype, device=cuda).T

    def expect(values, tensor):
        assert torch.from_dlpack(values).dtype == tensor.dtype
        assert raw(values) == bytes_of(tensor)
        assert raw(ours.get_state()) == bytes_of(torch.cuda.get_rng_state())

    expect(ours.rand(size, dtype=dtype), torch.rand_like(x))
    expect(ours.randn(*size, dtype=dtype), torch.randn_like(x))
    expect(ours.randint(1000, size), torch.randint(1000, size, device=cuda))
    expect(ours.normal(2, 3, size, dtype=dtype), torch.normal(2, 3, size, dtype=dtype, device=cuda))
    expect(ours.normal(size=size, dtype=dtype, strides=turned.stride()), turned.normal_())
    expect(ours.uniform(-2, 3, size, dtype=dtype), x.uniform_(-2, 3))
    expect(ours.log_normal(size=size, dtype=dtype), x.log_normal_())
    expect(ours.cauchy(1, 2, size, dtype=dtype), x.cauchy_(1, 2))
    expect(ours.exponential(3, size, dtype=dtype), x.exponential_(3))
    expect(ours.bernoulli(0.3, size, dtype=dtype), x.bernoulli_(0.3))
    expect(ours.bernoulli(0.3, size, dtype=torch.bool), x.bool().bernoulli_(0.3))
    expect(ours.dropout_mask(0.2, size, dtype=dtype), torch.native_dropout(x, 0.2, True)[1])

    ours.reserve(1000)
    torch.cuda.set_rng_state(torch.from_numpy(ours.get_state()))
    expect(ours.randn(size), torch.randn(size, device=cuda))


@pytest.mark.parametrize("dtype", ["int16", "int32", "int64"])
def test_scattered_offsets_and_seeds_draw_as_in_a_kernel(torch, triton, cuda, dtype):
    from scattered_kernels import draw

    limits = np.iinfo(dtype)
    offsets = np.random.default_rng(1).integers(limits.min, limits.max, 1024, dtype)
    seeds = np.array([0, -5, 2**62 + 3])
    out = torch.empty(3, 6, 1024, device=cuda)
    draw[(3,)](torch.tensor(seeds, device=cuda), torch.tensor(offsets, device=cuda), out, 1024)

    tl, operands, release = samebits.triton, (seeds[:, None], offsets), triton.__version__
    expected = tl.rand(*operands, triton=release), tl.randn(*operands, 7, triton=release)
    expected += tl.randn4x(*operands, triton=release)
    assert raw(np.stack(expected, axis=1)) == bytes_of(out)


def test_box_muller_is_the_kernels_on_any_uniforms(torch, triton, cuda):
    from scattered_kernels import box_muller

    # Evenly among the floats from 0 to 1, which no stream's uniforms are.
    u = np.random.default_rng(2).integers(0x3F800001, size=(2, 4096), dtype=np.uint32)
    u = u.view(np.float32)
    u[:, :3] = [[0, 1, 0.5], [1, 0, -0.0]]
    out = torch.empty(u.shape, device=cuda)
    box_muller[(1,)](torch.tensor(u, device=cuda), out, 4096)
    expected = samebits.triton.pair_uniform_to_normal(*u, triton=triton.__version__)
    assert raw(np.stack(expected)) == bytes_of(out)
