"""The imagined machine: its devices, with their generators, streams and events."""

import contextlib
import dataclasses
import functools
import os
import secrets
import threading
import time
import weakref
from collections.abc import Iterator
from typing import Any, Self, TypeAlias

import torch
from torch import Tensor

import samebits.torch
from samebits import _core
from samebits._arguments import integer
from samebits._recipes import gpu_from, torch_from
from samebits.torch._replay import private
from samebits.torch._replay.memory import MAX_DEVICES
from samebits.torch._replay.refusal import refusal

CpuGenerator: TypeAlias = torch.Generator
# The device type that C++ sees.
STAND_IN = "samebits"
# In ATen's numbering of devices.
CUDA_TYPE = 1
# That of a new torch.Generator, on any device.
DEFAULT_SEED = 67280421310721

# The innermost replay's is the last.
machines: list["Machine"] = []


def current() -> "Machine":
    if not machines:
        raise refusal("this call", "samebits.torch.replay has been left")
    return machines[-1]


def cuda_index(device: torch.device) -> int:
    """-1 unless it is CUDA or the stand-in."""
    if device.type not in ("cuda", STAND_IN):
        return -1
    return machines[-1].index_of(device) if machines else device.index or 0


def stand_in(device: torch.device) -> torch.device:
    return device if (index := cuda_index(device)) < 0 else torch.device(STAND_IN, index)


@functools.cache
def shown(device: torch.device) -> torch.device:
    return torch.device("cuda", device.index) if device.type == STAND_IN else device


@dataclasses.dataclass(frozen=True)
class Properties:
    """What `torch.cuda.get_device_properties` returns. The memory is the CPU's."""

    name: str
    major: int
    minor: int
    multi_processor_count: int
    max_threads_per_multi_processor: int
    total_memory: int = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    warp_size: int = 32
    max_threads_per_block: int = 1024


class Machine:
    def __init__(self, gpu: str, release: str | None, devices: int) -> None:
        if not isinstance(gpu, str):
            raise TypeError(f"gpu must be a name from samebits.gpus(), not {gpu!r}")
        self.gpu = gpu
        self.release = torch_from(str(torch.__version__) if release is None else release)
        name = gpu if gpu.startswith("NVIDIA") else f"NVIDIA {gpu.upper()}"
        self.properties = Properties(name, *divmod(_core.gpu_capability(gpu), 10), *gpu_from(gpu))
        self.capability = f"{self.properties.major}.{self.properties.minor}"
        self.generators = tuple(
            CudaGenerator(torch.device("cuda", index), self.new_stream(secrets.randbits(53)))
            for index in range(integer(devices, "devices", 1, MAX_DEVICES))
        )
        self.has_attended = False
        self._thread, self._visible = threading.local(), os.getenv("CUDA_VISIBLE_DEVICES")

    @functools.cached_property
    def device_count(self) -> int:
        """0 if the program hides the GPUs from itself, which counts until it first uses one."""
        visible = os.getenv("CUDA_VISIBLE_DEVICES")
        return 0 if visible != self._visible and visible in ("", "-1") else len(self.generators)

    def new_stream(self, seed: int) -> samebits.torch.Generator:
        return samebits.torch.Generator(seed, gpu=self.gpu, torch=self.release)

    def current_device(self) -> int:
        return getattr(self._thread, "device", 0)

    def index_of(self, device: torch.device | str | int | None) -> int:
        device = torch.device(device) if isinstance(device, str) else device
        index = device if device is None or isinstance(device, int) else device.index
        if index is None or index < 0:
            index = self.current_device()
        if index >= self.device_count:
            raise RuntimeError(
                f"invalid device ordinal {index}: the replay has {self.device_count}, and "
                "--devices or devices= gives it more"
            )
        return index

    def exchange_device(self, index: int) -> int:
        if index < 0:
            return -1
        before, self._thread.device = self.current_device(), self.index_of(index)
        return before

    def stream_key(self, index: int) -> tuple[int, int, int]:
        """The current stream's id, device index and device type."""
        index = self.index_of(index)
        return vars(self._thread).get(f"stream {index}", 0), index, CUDA_TYPE

    def set_stream(self, stream_id: int, device_index: int, **_: int) -> None:
        self.exchange_device(device_index)
        vars(self._thread)[f"stream {device_index}"] = stream_id


@contextlib.contextmanager
def _as_pytorch() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise RuntimeError(str(error)) from None


class CudaGenerator(CpuGenerator):  # type: ignore[misc]
    """It is a CPU generator only so that operators accept it, and that one is never drawn from."""

    def __new__(cls, *_: Any) -> Self:
        return super().__new__(cls)  # type: ignore[no-any-return]

    def __init__(self, device: torch.device, stream: samebits.torch.Generator) -> None:
        self._device, self.stream = device, stream
        _by_address[private.address_of(self)] = self

    @property
    def device(self) -> torch.device:
        return self._device

    def manual_seed(self, seed: int) -> Self:
        self.stream.manual_seed(seed)
        return self

    def seed(self) -> int:
        return self.manual_seed(secrets.randbits(53)).initial_seed()

    def initial_seed(self) -> int:
        return self.stream.initial_seed()

    def get_offset(self) -> int:
        return self.stream.get_offset()

    def set_offset(self, offset: int) -> Self:
        with _as_pytorch():
            self.stream.set_offset(offset)
        return self

    def get_state(self) -> Tensor:
        with private.without_modes():  # A compiler asks while it makes all tensors fake.
            return torch.from_numpy(self.stream.get_state())

    def set_state(self, new_state: Tensor) -> Self:
        if not new_state.is_cpu or new_state.dtype != torch.uint8:
            raise TypeError("RNG state must be a torch.ByteTensor")
        with _as_pytorch(), private.without_modes():
            self.stream.set_state(new_state)
        return self

    def clone_state(self) -> "CudaGenerator":
        return CudaGenerator(self.device, current().new_stream(0)).set_state(self.get_state())

    def graphsafe_get_state(self) -> "CudaGenerator":
        return CudaGenerator(self.device, self.stream)

    def graphsafe_set_state(self, state: "CudaGenerator") -> Self:
        self.stream = state.stream
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Generator, (self.device,), (self.initial_seed(), self.get_offset(), self.get_state())

    def __setstate__(self, state: tuple[int, int, Tensor]) -> None:
        self.set_state(state[2])


_by_address: weakref.WeakValueDictionary[int, CudaGenerator] = weakref.WeakValueDictionary()


def cuda_generator(generator: CpuGenerator) -> CudaGenerator | None:
    """The one, if any, that a kernel was given as `generator`."""
    return _by_address.get(private.address_of(generator))


class _AnyGenerator(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return CpuGenerator in type(instance).__mro__

    def __call__(cls, device: Any = "cpu") -> Any:
        if cls is not Generator:
            raise refusal(cls.__name__, "it is a subclass of torch.Generator")
        if (device := shown(torch.device(device))).type != "cuda":
            return CpuGenerator(device)
        return CudaGenerator(device, current().new_stream(DEFAULT_SEED))


class Generator(metaclass=_AnyGenerator):
    """In the place of `torch.Generator`, under whose name it is pickled."""

    __module__ = "torch"


class Event:
    """Every operator has finished when it returns, so there is never anything to wait for."""

    def __init__(self, enable_timing: bool = False, *_: bool, **__: bool) -> None:
        self._has_timing, self._time = enable_timing, None

    _time: float | None

    def record(self, stream: Any = None) -> None:
        self._time = time.perf_counter()

    def query(self) -> bool:
        return True

    def wait(self, stream: Any = None) -> None:
        pass

    synchronize = wait

    def elapsed_time(self, end_event: "Event") -> float:
        """In milliseconds, on the CPU."""
        if not (self._has_timing and end_event._has_timing):
            raise ValueError("both events must be created with enable_timing=True")
        if self._time is None or end_event._time is None:
            raise ValueError("both events must be recorded before calculating elapsed time")
        return 1000 * (end_event._time - self._time)


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: Any = None, priority: int = 0, **ids: int) -> Self:
        ids = ids or {"stream_id": secrets.randbits(62), "device_index": current().index_of(device)}
        self: Self = super().__new__(cls, **ids | {"device_type": CUDA_TYPE})
        self.priority, self.cuda_stream, self._contexts = priority, self.stream_id, []
        return self

    _contexts: list[Any]

    def __enter__(self) -> Self:
        self._contexts.append(torch.cuda.stream(self))
        self._contexts[-1].__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._contexts.pop().__exit__(*exception)

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def query(self) -> bool:
        return True

    def is_capturing(self) -> bool:
        return False

    def synchronize(self, awaited: Any = None) -> None:
        pass

    wait_event = wait_stream = synchronize
