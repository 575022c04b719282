"""What the C++ side needs to know of Python's arrays and dtypes."""

import functools
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from samebits import _core

# A NumPy array, except for bfloat16 and where `out` is another kind. A union with those would
# make every caller tell them apart.
Array: TypeAlias = NDArray[Any] | Any

NumpyArray, numpy_empty = np.ndarray, np.empty

# Arrays that cannot change, although some releases do not mark them as read-only in DLPack.
_IMMUTABLE = (
    ("jax", "Array"),
    ("pyarrow", "Array"),
    ("pyarrow", "Tensor"),
    ("tensorflow", "Tensor"),
)


class BFloat16Array:
    """An array of bfloat16, a type that NumPy lacks.

    `torch.from_dlpack(array)` shares its memory, `jax.numpy.asarray(array)` copies it,
    `numpy.asarray(array)` widens it exactly to float32, and `bits` holds the bit patterns as
    uint16.
    """

    dtype = "bfloat16"
    bits: NDArray[np.uint16]

    def __init__(self, bits: NDArray[np.uint16]) -> None:
        """Shares the memory of `bits`."""
        if not isinstance(bits, np.ndarray) or bits.dtype != np.uint16 or not bits.flags.aligned:
            raise TypeError("bits must be an aligned NumPy array of uint16")
        self.bits = bits

    @property
    def shape(self) -> tuple[int, ...]:
        return self.bits.shape

    @property
    def ndim(self) -> int:
        return self.bits.ndim

    @property
    def size(self) -> int:
        return self.bits.size

    def __len__(self) -> int:
        return len(self.bits)

    def __getitem__(self, index: Any) -> "BFloat16Array":
        return BFloat16Array(np.asarray(self.bits[index]))

    def __float__(self) -> float:
        return float(np.asarray(self))

    def __eq__(self, other: object) -> Any:
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        return np.asarray(self) != other

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("NumPy has no bfloat16, so it needs a copy; `bits` needs none")
        words = self.bits.astype(np.uint32)
        words <<= np.uint32(16)
        return np.asarray(words.view(np.float32), dtype)

    def __jax_array__(self) -> Any:
        """How `jax.numpy.asarray` takes an array, since it does not ask for DLPack."""
        jnp = sys.modules["jax.numpy"]
        return jnp.array(self.bits.view(jnp.bfloat16))

    def __dlpack__(
        self,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if stream is not None:
            raise ValueError(f"stream must be None for the CPU's memory, not {stream!r}")
        has_flags = max_version is not None and max_version[0] >= 1
        if not (has_flags or copy or self.bits.flags.writeable):
            raise BufferError("the array is read-only, which DLPack before 1.0 cannot say: copy it")
        tensor = _core.as_bfloat16(self.bits.copy() if copy else self.bits)
        capsule = tensor.__dlpack__(max_version=max_version, dl_device=dl_device)
        if copy and has_flags:
            _core.flag_as_copied(capsule)
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.bits.__dlpack_device__()

    def __repr__(self) -> str:
        prefix = "BFloat16Array("
        return f"{prefix}{np.array2string(np.asarray(self), separator=', ', prefix=prefix)})"


def is_tensor(array: object) -> bool:
    """Whether it is PyTorch's, without importing PyTorch."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(array, torch.Tensor)


@functools.lru_cache(maxsize=64)
def _numpy_name(dtype: np.dtype[Any]) -> str:
    """NumPy works a name out in Python each time, which is much of a small call's cost."""
    return str(dtype.name)


def dtype_name(dtype: Any) -> str:
    """The name of a dtype of NumPy, PyTorch, Triton and the like. A string is taken as it is."""
    if isinstance(dtype, str):
        return dtype
    if isinstance(dtype, np.dtype):
        return _numpy_name(dtype)
    library = type(dtype).__module__.partition(".")[0]
    if library == "triton":
        return str(dtype).replace("fp", "float").replace("bf", "bfloat")
    if str(dtype).startswith(f"{library}."):
        return str(dtype).rpartition(".")[2]
    return _numpy_name(np.dtype(dtype))


def name_of(array: Array) -> str:
    """The name of the dtype of a NumPy array or a BFloat16Array."""
    return array.dtype if isinstance(array, BFloat16Array) else _numpy_name(array.dtype)


def stored(array: Array) -> NDArray[Any]:
    """The NumPy array that has the memory of either."""
    return array.bits if isinstance(array, BFloat16Array) else array


def empty(shape: Sequence[int], dtype: str) -> Array:
    if dtype == BFloat16Array.dtype:
        return BFloat16Array(np.empty(shape, np.uint16))
    return np.empty(shape, dtype)


def _overlaps_itself(array: NDArray[Any]) -> bool:
    if array.flags.forc:
        return False
    # Two elements at one address first differ along some axis, and can be moved to its start.
    corners = (array[(0,) * axis] for axis in range(array.ndim))
    return any(np.shares_memory(each[:1], each[1:]) for each in corners)


def _is_copy(lent: NDArray[Any], out: Any) -> bool:
    """Not every library flags its copies. But while one lives, the next has another address."""
    return lent.size > 0 and stored(_core.as_writable(out, "out")).ctypes.data != lent.ctypes.data


def writable(out: Any) -> Array:
    """The memory of `out`, as a NumPy array or a BFloat16Array."""
    values = _core.as_writable(out, "out")
    if not isinstance(out, np.ndarray) and _is_copy(stored(values), out):
        raise TypeError("out must be a writable array, but it lends only copies of itself")
    if _overlaps_itself(stored(values)):
        raise ValueError("out has strides by which its elements share memory")
    return values


def _capsule_of(array: Any, name: str, is_written: bool) -> object:
    try:
        try:
            return array.__dlpack__(max_version=(1, 0), copy=False if is_written else None)
        except TypeError:  # The array API had neither keyword before its 2023 edition.
            return array.__dlpack__()
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        wanted = "a writable array" if is_written else "an array"
        raise TypeError(f"{name} must be {wanted} that DLPack can describe: {error}") from error


def _plain_tensor(tensor: Any, name: str, is_written: bool) -> Any:
    torch = sys.modules["torch"]
    if tensor.device.type != "cpu":
        raise ValueError(f"{name} must be in the CPU's memory, not on {tensor.device}")
    # DLPack calls integers of fewer than 8 bits bytes.
    if not hasattr(np, dtype := dtype_name(tensor.dtype)) and dtype != BFloat16Array.dtype:
        raise TypeError(f"{name} must be an array of a dtype that samebits has, not {dtype}")
    if is_written and tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(f"{name} requires gradients, so write it under torch.no_grad()")
    # DLPack has no place for these flags.
    if is_written and (tensor.is_conj() or tensor.is_neg()):
        raise ValueError(f"{name} must not be a lazy conjugate or negation")
    if is_written and not tensor.is_inference():
        # Otherwise a backward pass that saved this tensor would use the new values unawares.
        torch.autograd.graph.increment_version(tensor)
    return tensor.detach().resolve_conj().resolve_neg()


@functools.cache
def _real_name(dtype: Any) -> str | None:
    """The name of a real dtype of PyTorch's that samebits has."""
    name = dtype_name(dtype)
    return name if not dtype.is_complex and (hasattr(np, name) or name == "bfloat16") else None


def plain_memory(out: Any) -> tuple[int, str, Sequence[int]] | None:
    """The address, dtype and shape of an ordinary row-major tensor that is about to be written."""
    torch = sys.modules.get("torch")
    if torch is None or type(out) is not torch.Tensor or out.layout is not torch.strided:
        return None
    dtype = _real_name(out.dtype)
    if not (dtype and out.is_cpu) or out.requires_grad or out.is_neg() or out.is_nested:
        return None
    try:
        address = out.data_ptr()
    except RuntimeError:  # The tensors of vmap and the like have no memory of their own.
        return None
    if not (address and out.is_contiguous()) or out.is_inference():
        return None
    torch.autograd.graph.increment_version(out)
    return address, dtype, out.shape


def _plain_array(array: NDArray[Any], name: str, is_written: bool) -> Array:
    if is_written and not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
    # NumPy aligns a complex array to its parts, but DLPack's strides count whole elements.
    splits_elements = array.dtype.kind == "c" and any(n % array.itemsize for n in array.strides)
    if not array.dtype.isnative or not array.flags.aligned or splits_elements:
        if is_written:
            raise ValueError(f"{name} must be aligned, and in this machine's byte order")
        array = array.astype(array.dtype.newbyteorder("="))
    if name_of(array) == BFloat16Array.dtype:  # That of the package ml_dtypes.
        return BFloat16Array(array.view(np.uint16))
    return array


def exportable(array: Any, name: str, is_written: bool) -> object:
    """`array` as a NumPy array, a BFloat16Array, a DLPack capsule or a buffer, which describes its
    values truly. Only what is read may be copied."""
    if isinstance(array, np.ndarray) or (isinstance(array, np.generic) and not is_written):
        return _plain_array(np.asarray(array), name, is_written)
    if isinstance(array, BFloat16Array):
        return array
    for library, kind in _IMMUTABLE if is_written else ():
        if isinstance(array, getattr(sys.modules.get(library), kind, ())):
            raise TypeError(f"{name} must be a writable array, and {library}.{kind} cannot change")
    if is_tensor(array):
        array = _plain_tensor(array, name, is_written)
    return _capsule_of(array, name, is_written) if hasattr(array, "__dlpack__") else array
