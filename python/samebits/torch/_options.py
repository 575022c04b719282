"""The keywords and tensors that the generator's samplers share."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict

from samebits._arrays import dtype_name, is_tensor, name_of, writable
from samebits._inputs import arrays_of, dtypes_of

Size: TypeAlias = int | Sequence[int] | None


class Options(TypedDict, total=False):
    """The keywords that every sampler takes.

    dtype: A name, or a dtype of NumPy or PyTorch. The default is that of `out`, else PyTorch's.
    out: A writable array or tensor on the CPU, which is returned. It may give the size too.
    shard: An index such as `numpy.s_[2, 10:20]`. Only that box of the tensor is computed, and the
        generator moves on as for the whole.
    strides: Those of the tensor on the GPU, which PyTorch fills in the order of its memory. The
        default is those of `out` if that is PyTorch's, and else row-major.
    threads: A limit, 0 meaning one for each core. It never changes a bit.
    """

    dtype: Any
    out: Any
    shard: Any
    strides: Sequence[int]
    threads: int


PLAIN_OPTIONS = frozenset(("dtype", "out"))


def size_of(extents: tuple[Any, ...], size: Size) -> Any:
    """PyTorch takes `rand(2, 3)`, `rand((2, 3))` and `rand(size=(2, 3))`."""
    if extents and size is not None:
        raise TypeError("the size is given twice")
    return extents[0] if len(extents) == 1 else extents or size


def is_array(value: Any) -> bool:
    return isinstance(value, list | tuple) or is_tensor(value) or getattr(value, "ndim", 0) > 0


def shape_of_array(x: Any) -> tuple[int, ...]:
    return tuple(arrays_of({"x": x})["x"].shape)


def dtype_asked(options: Options) -> str | None:
    if options.get("dtype") is not None:
        return dtype_name(options["dtype"])
    return None if options.get("out") is None else name_of(writable(options["out"]))


def typed_like(x: Any, options: Options) -> Options:
    """For a call whose stream depends on the dtype of `x`, whatever its other tensors have."""
    stated = next(iter(dtypes_of({"x": x}, arrays_of({"x": x}))), None)
    return {**options, "dtype": options.get("dtype") or stated}


def refuse_promotion(inputs: dict[str, Any], options: Options) -> None:
    """With an input that the result's dtype cannot hold, PyTorch computes in a wider one."""
    if options.get("dtype") is not None:
        return
    arrays = arrays_of({name: each for name, each in inputs.items() if is_array(each)})
    stated = dtypes_of(inputs, arrays)
    result = dtype_asked(options) or next(iter(stated), None)
    for dtype in stated:
        if result not in (dtype, "float64") and (result, dtype[-2:]) != ("float32", "16"):
            raise ValueError(
                f"an input is {dtype} and the result {result}, and samebits does not follow "
                f"PyTorch's promotion: give dtype={result!r} to round the input first"
            )
