import array
import gc
import itertools

import numpy as np
import pytest

import samebits
from samebits import _core


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "float64", "complex64"])
def test_an_array_with_any_strides_is_shared(dtype):
    given = np.arange(60).astype(dtype).reshape(3, 4, 5)[::-1, 1::2].transpose(2, 0, 1)
    seen = _core.as_array(given, "x")
    assert (seen.dtype, seen.strides) == (given.dtype, given.strides)
    assert seen.ctypes.data == given.ctypes.data


def test_a_buffer_outlives_its_name():
    seen = _core.as_array(array.array("i", [1, -2, 3]), "x")
    gc.collect()
    assert seen.tolist() == [1, -2, 3]


class Foreign:
    """An array of a library that has only DLPack in common with NumPy."""

    def __init__(self, values, dtype):
        self._values, self.dtype = values, dtype

    def __dlpack__(self, **options):
        return self._values.__dlpack__(**options)


@pytest.mark.parametrize("dtype", [None, object()], ids=["none", "its own"])
def test_another_librarys_array_is_read_and_written(dtype):
    offsets, out = np.arange(6, dtype=np.int32)[::2], np.zeros(3, np.float32)
    samebits.triton.rand(1, Foreign(offsets, dtype), out=Foreign(out, dtype))
    assert out.tolist() == samebits.generate("triton.rand", seed=1, count=6)[::2].tolist()
    out.flags.writeable = False
    with pytest.raises(TypeError, match="out must be a writable array"):
        samebits.generate("triton.rand", seed=2, out=Foreign(out, dtype))


def test_jaxs_arrays_are_read_but_never_written():
    jnp = pytest.importorskip("jax.numpy", reason="needs JAX")
    values = samebits.generate("torch.normal", seed=1, count=4, dtype=jnp.bfloat16)
    on_cpu = jnp.from_dlpack(values)
    assert _core.as_array(on_cpu, "x").bits.tolist() == values.bits.tolist()
    with pytest.raises(TypeError, match="out must be a writable array"):
        samebits.generate("triton.rand", seed=1, out=on_cpu.astype(jnp.float32))


@pytest.mark.parametrize(
    "write",
    [
        lambda out: samebits.generate("triton.rand", seed=1, out=out),
        lambda out: samebits.generate(
            "triton.rand", seed=1, shape=(9, 2), shard=np.s_[:3], out=out
        ),
        lambda out: samebits.torch.Generator(1).rand(out=out),
        lambda out: samebits.triton.rand(1, np.arange(6).reshape(3, 2), out=out),
        lambda out: samebits.conj(np.arange(1, 7, dtype=np.float32).reshape(3, 2), out=out),
    ],
    ids=["generate", "shard", "torch", "triton", "conj"],
)
def test_an_out_is_refused_just_if_its_elements_share_memory(write):
    for strides in itertools.product(range(-4, 5), repeat=2):
        memory = np.zeros(25, np.float32)
        out = np.ndarray((3, 2), np.float32, memory, 48, [4 * each for each in strides])
        if len({np.dot(index, strides) for index in np.ndindex(3, 2)}) == 6:
            assert write(out).tolist() == write(np.empty((3, 2), np.float32)).tolist()
            continue
        with pytest.raises(ValueError, match="share memory"):
            write(out)
        assert not memory.any()


def test_swapped_bytes_are_read_as_their_values():
    assert _core.as_array(np.array([1, 2], ">u4"), "x").tolist() == [1, 2]


def test_a_complex_field_of_records_is_read():
    records = np.array([(1 + 2j, 9), (3 + 4j, 9)], [("z", "c8"), ("weight", "f4")])
    assert samebits.conj(records["z"]).tolist() == [1 - 2j, 3 - 4j]


@pytest.mark.parametrize("given", [None, [1.0], np.array(["a"]), np.zeros(2, np.longdouble)])
def test_what_is_no_array_of_numbers_is_refused(given):
    with pytest.raises(TypeError, match=r"^x must be an array"):
        _core.as_array(given, "x")


def test_bfloat16_widens_exactly():
    values = samebits.BFloat16Array(np.array([[0x3F80, 0xC020], [0x0001, 0x7F80]], np.uint16))
    assert np.asarray(values).tolist() == [[1.0, -2.5], [2.0**-133, np.inf]]
    assert float(values[0, 1]) == -2.5
    assert _core.as_array(values[:, 1], "x").bits.tolist() == [0xC020, 0x7F80]


def test_bfloat16_goes_to_pytorch_and_back_with_no_copy(torch):
    values = samebits.BFloat16Array(np.array([0x3F80, 0xC020], np.uint16))
    tensor = torch.from_dlpack(values)
    assert (tensor.dtype, tensor.tolist()) == (torch.bfloat16, [1.0, -2.5])
    assert tensor.data_ptr() == values.bits.ctypes.data
    assert _core.as_array(tensor, "x").bits.ctypes.data == tensor.data_ptr()


def test_a_tensor_is_read_through_its_lazy_flags(torch):
    tensor = torch.tensor([1 + 2j], requires_grad=True)
    assert _core.as_array(tensor.conj(), "x").tolist() == [1 - 2j]
    assert _core.as_array(tensor.conj().imag, "x").tolist() == [-2]


def test_autograd_notices_that_a_saved_tensor_is_written(torch):
    noise = torch.ones(3)
    loss = (torch.ones(3, requires_grad=True) * noise).sum()
    samebits.torch.Generator(1).rand(out=noise)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert samebits.torch.Generator(1).rand(out=torch.ones(3)).equal(noise)


def test_tritons_dtypes_have_numpys_names(triton):
    for name in ("float16", "bfloat16", "float64"):
        dtype = getattr(triton.language, name)
        assert samebits.Recipe("torch.normal", seed=1, count=1, dtype=dtype).dtype == name
