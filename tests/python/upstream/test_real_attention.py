"""PyTorch's own attention: its audits, its faults shown alone, and its masks in other calls."""

import numpy as np
import pytest

from samebits.testing import assert_sound
from samebits.torch import Generator, attention_backend, attention_scale

BACKENDS = ["math", "efficient", "flash", "cudnn"]


@pytest.fixture
def only(torch, cuda):
    """The context that enables one backend. cuDNN's mask is known only on Hopper."""

    def only(backend):
        if backend == "cudnn" and torch.cuda.get_device_capability() != (9, 0):
            pytest.skip("needs a GPU of capability 9.0")
        name = "MATH" if backend == "math" else f"{backend.upper()}_ATTENTION"
        return torch.nn.attention.sdpa_kernel(getattr(torch.nn.attention.SDPBackend, name))

    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(0)
        yield only


def dropped_weights(torch, heads, queries, p, dtype="float16"):
    """128 equal weights for each query, after dropout, times 128."""
    zeros = torch.zeros(1, heads, 128, 128, dtype=getattr(torch, dtype), device="cuda")
    value = zeros + 128 * torch.eye(128, dtype=zeros.dtype, device="cuda")
    query = zeros.new_zeros(1, heads, queries, 128)
    return torch.nn.functional.scaled_dot_product_attention(query, zeros, value, dropout_p=p)


def audit(torch, p, **options):
    def mask(out):
        heads = 1 << (out.numel() // 8192).bit_length()  # cuDNN compiles for each shape.
        kept = dropped_weights(torch, heads, 64, p).sign().reshape(-1)
        return kept[: out.numel()].view(out.shape)

    assert_sound(mask, "bernoulli", p=1 - p, dtype="float16", device="cuda", **options)


@pytest.mark.parametrize("backend", BACKENDS)
def test_audit(torch, only, backend):
    known = {"repeats": "every row of the mask is used four times"} if backend == "cudnn" else {}
    with only(backend):
        audit(torch, 0.25, waive=known)


@pytest.mark.parametrize("backend", ["efficient", "flash"])
def test_audit_at_a_tenth(torch, only, backend):
    known = {"wrong-distribution": "it keeps 230 of 256"} if backend == "flash" else {}
    with only(backend):
        audit(torch, 0.1, waive=known, sample_size=2**23)


def test_cudnn_uses_every_row_of_its_mask_four_times(torch, only):
    with only("cudnn"):
        rows = dropped_weights(torch, 1, 128, 0.5)[0, 0].sign()
    print(f"{len(rows.unique(dim=0))} of 128 rows are distinct")
    assert len(rows.unique(dim=0)) == 32


def test_flash_keeps_less_than_it_scales_for(torch, only):
    with only("flash"):
        weights = dropped_weights(torch, 64, 8192, 0.1).double()
    kept, scale = float(weights.sign().mean()), float(weights.max())
    print(f"of 2^26 weights it keeps {kept:.5f}, and scales by {scale:.4f}")
    assert kept == pytest.approx(230 / 256, abs=2e-4)  # That is 5 standard deviations.
    assert scale == pytest.approx(1 / 0.9, abs=5e-4)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_scale(torch, only, backend, dtype):
    with only(backend):
        largest = dropped_weights(torch, 1, 64, 0.1875, dtype).max().cpu()
    assert largest == torch.tensor(attention_scale(backend, 0.1875, dtype)).to(largest.dtype)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("size", [(2, 3, 333, 333), (1, 2, 100, 290)])
def test_causality_only_hides_a_part_of_the_mask(torch, only, backend, size):
    from samebits._backends.torch_attention import attention_mask

    call = {"dtype": "float16", "head_size": 128, "causal": True, "backend": f"{backend},math"}
    gpu = torch.cuda.get_device_properties(0)
    picked = attention_backend(0.25, size, gpu=gpu, torch=torch.__version__, **call)
    with only(picked):
        x = torch.empty(size, dtype=torch.float16, device="cuda")
        real = attention_mask(x, 0.25, is_causal=True).cpu().numpy()
    generator = Generator(0, gpu=gpu, torch=torch.__version__)
    expected = generator.attention_mask(0.25, size, capability=gpu.major + gpu.minor / 10, **call)
    assert np.array_equal(real, np.tril(expected))
    assert generator.get_offset() == torch.cuda.default_generators[0].get_offset()
