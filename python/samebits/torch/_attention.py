"""Which backend PyTorch's scaled_dot_product_attention picks, and how that scales its dropout."""

from collections.abc import Sequence
from typing import Any

from samebits import _core
from samebits._arguments import shape_of
from samebits._arrays import dtype_name
from samebits._recipes import with_gpu_spelled_out


def attention_backend(p: float, size: Sequence[int], **call: Any) -> str:
    """One of "math", "efficient", "flash" and "cudnn", for weights of the size (batches, heads,
    queries, keys). The keywords are the parameters of the recipe `torch.attention`, such as
    `dtype`, `head_size`, `gpu` and `torch`."""
    gpu: Any = call.get("gpu")
    if hasattr(gpu, "major"):
        call = {"capability": f"{gpu.major}.{gpu.minor}"} | call
    return _core.attention_backend(with_gpu_spelled_out(call | {"p": p, "shape": shape_of(size)}))


def attention_scale(backend: str, p: float, dtype: Any) -> float:
    """What `backend` multiplies the kept weights by, for inputs of `dtype`."""
    return _core.attention_scale(backend, p, dtype_name(dtype))
