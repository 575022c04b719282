import array
import ctypes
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


class Lender:
    """Has nothing but `__dlpack__`."""

    def __init__(self, values):
        self._values = values

    def __dlpack__(self, **options):
        return self._values.__dlpack__(**options)


class Copier(Lender):
    def __dlpack__(self, **options):
        return self._values.copy().__dlpack__(**options)


class OldCopier(Lender):
    def __dlpack__(self, stream=None):
        return self._values.copy().__dlpack__()


@pytest.mark.parametrize("disguise", [Lender, memoryview])
def test_booleans_are_known_by_their_export(disguise):
    mask = np.zeros(64, bool)
    generator = samebits.torch.Generator(1, gpu="t4")
    with pytest.raises(ValueError, match="the largest bool"):
        generator.randint(256, out=disguise(mask))
    with pytest.raises(ValueError, match="not bool"):
        samebits.conj(np.full(64, 199, np.uint8), out=disguise(mask))
    with pytest.raises(TypeError, match="not bool"):
        samebits.triton.rand(1, disguise(mask))
    with pytest.raises(TypeError, match="not bool"):
        generator.set_state(disguise(mask[:16]))
    assert not mask.any()
    generator.bernoulli(out=disguise(mask))
    assert mask.tolist() == generator.manual_seed(1).bernoulli(size=64, dtype=bool).tolist()
    assert samebits.conj(disguise(mask)).dtype == bool


@pytest.mark.parametrize("copier", [Copier, OldCopier])
def test_an_array_that_lends_copies_is_read_but_is_no_out(copier):
    values = np.float32([1, 2])
    assert samebits.conj(copier(values)).tolist() == [1, 2]
    with pytest.raises(TypeError, match="only copies"):
        samebits.generate("triton.rand", seed=1, out=copier(values))
    with pytest.raises(TypeError, match="only copies"):
        samebits.triton.exp(values, out=copier(values))


def test_ctrl_c_in_an_export_is_not_taken_for_a_bad_array():
    class Interrupted:
        def __dlpack__(self, **options):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        samebits.conj(Interrupted())


def test_a_tensor_that_dlpack_misdescribes_is_refused(torch):
    with pytest.raises(TypeError, match="not uint4"):
        samebits.torch.Generator(1).randint(256, out=torch.empty(4, dtype=torch.uint4))
    with pytest.raises(ValueError, match="no memory"):
        samebits.conj(torch._efficientzerotensor(2))


class Versioned(ctypes.Structure):
    """DLManagedTensorVersioned of dlpack.h, as far as its dtype."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager_and_deleter", ctypes.c_void_p * 2),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint8 * 2),
    )


@pytest.mark.parametrize("copy", [None, False, True])
@pytest.mark.parametrize("writeable", [False, True])
def test_bfloat16s_export_says_if_it_is_read_only_or_a_copy(writeable, copy):
    bits = np.uint16([0x3F80, 0xC020])
    bits.flags.writeable = writeable
    capsule = samebits.BFloat16Array(bits).__dlpack__(max_version=(1, 0), copy=copy)
    pointer_of = ctypes.PYFUNCTYPE(ctypes.POINTER(Versioned), ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    tensor = pointer_of(capsule, b"dltensor_versioned").contents
    read_only, is_copied, bfloat = 1, 2, 4
    assert tensor.flags == (is_copied if copy else 0 if writeable else read_only)
    assert (tensor.data != bits.ctypes.data) == bool(copy)
    assert (tensor.version[0], *tensor.device, *tensor.dtype) == (1, 1, 0, bfloat, 16)


def test_bfloat16_refuses_an_export_that_it_cannot_make_truly():
    values = samebits.BFloat16Array(np.uint16([0x3F80]))
    assert _core.as_array(values.__dlpack__(), "x").bits.tolist() == [0x3F80]
    with pytest.raises(BufferError):
        values.__dlpack__(dl_device=(2, 0))
    with pytest.raises(ValueError, match="stream"):
        values.__dlpack__(stream=1)
    values.bits.flags.writeable = False
    with pytest.raises(BufferError):  # The unversioned capsule has no flags.
        values.__dlpack__()
    assert _core.as_array(values.__dlpack__(copy=True), "x").bits.tolist() == [0x3F80]


def test_jax_takes_bfloat16_and_recipes_with_every_bit():
    jnp = pytest.importorskip("jax.numpy", reason="needs JAX")
    bits = np.uint16([0x3F80, 0x7F81, 0x0001])
    taken = jnp.asarray(samebits.BFloat16Array(bits))
    assert (taken.dtype, np.asarray(taken).tobytes()) == (jnp.bfloat16, bits.tobytes())
    recipe = samebits.Recipe("torch.normal", seed=1, count=4, dtype="bfloat16")
    assert np.asarray(jnp.asarray(recipe)).tobytes() == recipe[...].bits.tobytes()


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


def test_rows_longer_than_a_tile_are_conjugated_whole():
    values = np.arange(2 * 3 * 600_001, dtype=np.float32).view(np.complex64).reshape(3, -1)
    for part in (values, values[:, 1:], values[::-1, ::2]):
        assert samebits.conj(part).tobytes() == np.conj(part).tobytes()
