"""CUDA's autocast on the stand-in device. Its state stays with PyTorch, under "cuda"."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from samebits.torch._replay import device, kernels, machine, private
from samebits.torch._replay.private import Operator, Patch
from samebits.torch._replay.refusal import refusal

KEY = f"Autocast{device.KEY}"

# CUDA's rules, from PyTorch 2.11 to 2.16. A name counts only where the installed release casts it.
_LOWER = """_convolution _scaled_dot_product_flash_attention _thnn_fused_gru_cell
    _thnn_fused_lstm_cell addbmm addmm addmv addr baddbmm bmm chain_matmul conv1d conv2d conv3d
    conv_tbc conv_transpose1d conv_transpose2d conv_transpose3d convolution cudnn_convolution
    cudnn_convolution_transpose einsum gru_cell linalg_multi_dot linalg_vecdot linear lstm_cell
    matmul mm mv prelu rnn_relu_cell rnn_tanh_cell scaled_dot_product_attention""".split()
_FLOAT32 = """_upsample_bicubic2d_aa _upsample_bilinear2d_aa _upsample_nearest_exact1d
    _upsample_nearest_exact2d _upsample_nearest_exact3d acos asin binary_cross_entropy_with_logits
    cdist cosh cosine_embedding_loss cosine_similarity cumprod cumsum dist erfinv exp expm1
    frobenius_norm group_norm hinge_embedding_loss huber_loss kl_div l1_loss layer_norm
    linalg_matrix_norm linalg_matrix_sqrth linalg_vector_norm log log10 log1p log2 log_softmax
    logsumexp margin_ranking_loss mse_loss multi_margin_loss multilabel_margin_loss
    native_layer_norm nll_loss nll_loss2d norm nuclear_norm pdist poisson_nll_loss pow prod
    reciprocal renorm rms_norm rsqrt sinh smooth_l1_loss soft_margin_loss softmax softplus sum tan
    triplet_margin_loss upsample_bicubic2d upsample_bilinear2d upsample_linear1d upsample_nearest1d
    upsample_nearest2d upsample_nearest3d upsample_trilinear3d""".split()
# They have no rule, but their CUDA kernels call operators that have.
_BY_THEIR_PARTS = "linalg_matrix_exp", "trace"
_WIDEST = """addcdiv addcmul atan2 bilinear cross dot grid_sampler index_put scatter_add tensordot
    vdot""".split()

_set_enabled, _clear_cache = torch.set_autocast_enabled, torch.clear_autocast_cache
_thread = threading.local()


def _is_eligible(value: Any) -> bool:
    is_float = isinstance(value, Tensor) and value.is_floating_point()
    return is_float and value.is_cuda and value.dtype != torch.float64


def _cast(values: Any, dtype: torch.dtype) -> Any:
    return kernels.mapped(values, lambda x: _cast_tensor(x, dtype))


def _cast_tensor(value: Tensor, dtype: torch.dtype) -> Tensor:
    if not _is_eligible(value) or value.dtype == dtype:
        return value
    is_weight = value.dtype == torch.float32 and value.requires_grad and value.is_leaf
    if not (is_weight and torch.is_autocast_cache_enabled()) or torch.is_inference_mode_enabled():
        return value.to(dtype)
    # A weight is cast once in a region, so a change to it goes unseen there, as on the GPU.
    cache = vars(_thread).setdefault("casts", {})
    if id(value) not in cache:
        with torch.enable_grad():
            cache[id(value)] = value, value.to(dtype)
    return cache[id(value)][1]


def _dtype_for(name: str, args: tuple[Any, ...]) -> torch.dtype:
    if name == "binary_cross_entropy":
        raise RuntimeError(f"{name} and BCELoss are unsafe to autocast: use the forms with logits")
    has_float32 = any(_is_eligible(each) and each.dtype == torch.float32 for each in args)
    if name in _FLOAT32 or name in _BY_THEIR_PARTS or (name in _WIDEST and has_float32):
        return torch.float32
    if name in _LOWER or name in _WIDEST:
        return torch.get_autocast_dtype("cuda")
    raise refusal(f"aten.{name}", "what autocast does to it is not known")


@contextlib.contextmanager
def _suspended() -> Iterator[None]:
    _set_enabled(machine.STAND_IN, False)
    try:
        yield
    finally:
        _set_enabled(machine.STAND_IN, True)


def _kernel(op: Operator, *args: Any, **kwargs: Any) -> Any:
    dtype = _dtype_for(op.overloadpacket.__name__, args)
    with _suspended():
        if kwargs.get("dtype") is None:
            args = _cast(args, dtype)
        return op(*args, **kwargs)


def _foreign(keys: Any, op: Operator, *args: Any, **kwargs: Any) -> Any:
    """Another library's operator, which may have a rule of its own."""
    if not private.has_kernel(op, "AutocastCUDA"):
        return private.below(KEY, op, keys)(*args, **kwargs)
    with _suspended():
        if private.has_python_kernel(op, "AutocastCUDA"):
            return private.kernel(op, "AutocastCUDA")(*args, **kwargs)
        if op.namespace != "torchvision":
            raise refusal(op, "what autocast does to it is not known")
        result = op(*_cast(args, torch.float32), **kwargs)
        return kernels.cast(result, [torch.float32], args[0].dtype)


@functools.cache
def register() -> tuple[torch.library.Library, ...]:
    aten, fallbacks = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
    for name, op in private.aten_operators().items():
        if private.has_kernel(op, "AutocastCUDA") or name in _BY_THEIR_PARTS:
            private.implement(aten, name, functools.partial(_kernel, op), KEY)
        else:
            aten.impl(name, torch.library.fallthrough_kernel, KEY)
    fallbacks.fallback(private.never_compiled(_foreign), KEY, with_keyset=True)
    return aten, fallbacks


def patches() -> Iterator[Patch]:
    def set_enabled(*args: Any, **kwargs: Any) -> None:
        # With no device named, some releases would take the stand-in for the accelerator.
        _set_enabled(*(("cuda", *args) if len(args) + len(kwargs) == 1 else args), **kwargs)
        _set_enabled(machine.STAND_IN, torch.is_autocast_enabled("cuda"))

    def clear_cache() -> None:
        _clear_cache()
        vars(_thread).clear()

    yield torch, "set_autocast_enabled", set_enabled
    yield torch, "clear_autocast_cache", clear_cache
