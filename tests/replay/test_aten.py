"""The functions on tensors, on the CPU, against the recipes."""

import pytest
import torch

import samebits
from samebits.torch import aten


def generator(release="2.11"):
    return samebits.torch.Generator(7, gpu="h100-sxm", torch=release)


@pytest.mark.parametrize("release", ["2.4", "2.9", "2.11", "2.16"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16, torch.float64])
@pytest.mark.parametrize(
    "operator", ["dropout", "dropout_", "alpha_dropout", "feature_dropout", "feature_alpha_dropout"]
)
def test_a_dropout_and_its_gradient_are_the_recipes(operator, dtype, release):
    values = torch.linspace(-3, 3, 480).view(8, 10, 6).to(dtype).permute(2, 0, 1)
    function = getattr(aten, operator.rstrip("_"))
    for p in 0, 0.1, 0.15, 0.3, 0.9, 1:
        x, ours, theirs = values.clone().requires_grad_(), generator(release), generator(release)
        out = function(x.clone(), p, True, operator.endswith("_"), generator=ours)
        assert out.equal(torch.from_dlpack(theirs.dropout(values, p, operator=operator)))
        assert ours.get_offset() == theirs.get_offset()
        out.backward(torch.ones_like(out))
        slopes = generator(release).dropout_gradient(
            values, torch.ones_like(out), p, operator=operator
        )
        assert x.grad.equal(torch.from_dlpack(slopes))


def test_a_view_is_filled_in_place_in_the_order_of_its_memory():
    grid = torch.zeros(6, 8)
    assert aten.normal_(view := grid.t()[::2], 1, 2, generator=generator()) is view
    assert grid[:, ::2].equal(torch.from_dlpack(generator().normal(1, 2, (6, 4))))
    assert not grid[:, 1::2].any()


@pytest.mark.parametrize(
    ("dtype", "backend"), [(torch.float32, "efficient"), (torch.half, "cudnn")]
)
def test_attention_has_the_chosen_backends_mask(dtype, backend):
    zeros, identity = torch.zeros(1, 2, 16, 16, dtype=dtype), torch.eye(16, dtype=dtype)
    out = aten.scaled_dot_product_attention(
        zeros, zeros, identity.expand_as(zeros), dropout_p=0.25, generator=generator()
    )
    mask = generator().attention_mask(0.25, zeros.shape, backend=backend, dtype=dtype)
    assert (out != 0).equal(torch.from_dlpack(mask))


@pytest.mark.parametrize("call", [{"is_causal": True}, {"attn_mask": torch.ones(5, 7).triu(3) > 0}])
def test_attention_without_dropout_is_pytorchs(call):
    tensors = torch.randn(2, 4, 5, 8), torch.randn(2, 2, 7, 8), torch.randn(2, 2, 7, 8)
    call = call | {"scale": 0.2, "enable_gqa": True}
    torch.testing.assert_close(
        aten.scaled_dot_product_attention(*tensors, **call, generator=generator()),
        torch.nn.functional.scaled_dot_product_attention(*tensors, **call),
    )
