"""Every kind of generator, as the seed and the offset that an audit sets and follows."""

import hashlib
import pickle
import sys
from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

State: TypeAlias = tuple[int, int]

# The audit's offsets are multiples of this.
OFFSET_STEP = 4


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little")


def seed_for(seed: int, offset: int = 0, bits: int = 64) -> int:
    """A seed of so many bits that depends on all of the state. One that fits stays as it is."""
    if offset == 0 and seed >> bits == 0:
        return seed
    return _digest(seed.to_bytes(8, "little") + offset.to_bytes(8, "little")) % (1 << bits)


class Source(ABC):
    """`generator` is what a sampler draws from."""

    # Whether it reaches any offset at once.
    jumps = True

    def __init__(self, generator: Any) -> None:
        self.generator = generator

    @abstractmethod
    def start(self, state: State) -> None: ...

    @abstractmethod
    def finish(self, count: int) -> State:
        """Where a call for `count` values has left it."""

    def save(self) -> Any:
        return self.generator.get_state()

    def restore(self, saved: Any) -> None:
        self.generator.set_state(saved)

    def fingerprint(self) -> int:
        """Changes whenever the generator moves."""
        return _digest(np.asarray(self.save()).tobytes())


class Counting(Source):
    """One with a Philox offset, as PyTorch's are on accelerators."""

    def start(self, state: State) -> None:
        self.generator.manual_seed(state[0])
        self.generator.set_offset(state[1])

    def finish(self, count: int) -> State:
        return self.generator.initial_seed(), self.generator.get_offset()


class Sequential(Source):
    """One with no offset. Its place is the number of words drawn since seeding, which is found by
    looking for the words that come next."""

    jumps = False
    _MARK_WORDS = 4
    _MOST_AT_ONCE = 2**20
    _state: State | None = None
    _saved: Any = None

    @abstractmethod
    def _seed(self, seed: int) -> None: ...

    @abstractmethod
    def _words(self, count: int) -> NDArray[Any]: ...

    def start(self, state: State) -> None:
        seed, offset = state
        if self._state is not None and self._state[0] == seed and self._state[1] <= offset:
            self.restore(self._saved)
            offset -= self._state[1]
        else:
            self._seed(seed)
        for left in range(offset // OFFSET_STEP, 0, -self._MOST_AT_ONCE):
            self._words(min(left, self._MOST_AT_ONCE))
        self._state, self._saved = state, self.save()

    def finish(self, count: int) -> State:
        assert self._state is not None
        mark = self._words(self._MARK_WORDS)
        self.restore(self._saved)
        passed, words = 0, mark[:0]
        while passed < 64 * count + 4096:
            more = self._words(min(2 * count + 64 + passed, self._MOST_AT_ONCE))
            words = np.concatenate([words, more])
            if (at := words.tobytes().find(mark.tobytes())) >= 0:
                return self._state[0], self._state[1] + OFFSET_STEP * (passed + at // mark.itemsize)
            passed += len(words) - self._MARK_WORDS
            words = words[-self._MARK_WORDS :]
        # It was seeded anew, or has jumped. Another seed is as unrelated.
        return _digest(mark.tobytes()), 0


class TorchSequential(Sequential):
    def _seed(self, seed: int) -> None:
        # The CPU's generator drops a seed's high half, which is no fault of the sampler.
        self.generator.manual_seed(seed_for(seed, bits=32))

    def _words(self, count: int) -> NDArray[Any]:
        torch = sys.modules["torch"]
        words = torch.empty(count, dtype=torch.int32, device=self.generator.device)
        return np.asarray(words.random_(generator=self.generator).cpu())


class NumPyLegacy(Sequential):
    """A RandomState, or the module numpy.random."""

    def _seed(self, seed: int) -> None:
        self.generator.seed(seed_for(seed, bits=32))

    def _words(self, count: int) -> NDArray[Any]:
        return np.asarray(self.generator.randint(2**32, size=count, dtype=np.uint32))

    def save(self) -> Any:
        return self.generator.get_state(legacy=False)

    def fingerprint(self) -> int:
        return _digest(pickle.dumps(self.save()))


class NumPyGenerator(Sequential):
    def _seed(self, seed: int) -> None:
        self.restore(type(self.generator.bit_generator)(seed).state)

    def _words(self, count: int) -> NDArray[Any]:
        return np.asarray(self.generator.bit_generator.random_raw(count))

    def save(self) -> Any:
        return self.generator.bit_generator.state

    def restore(self, saved: Any) -> None:
        self.generator.bit_generator.state = saved


class DeviceAndCpu(Source):
    """A device's global generator. torch.manual_seed seeds the CPU's too, and many a kernel takes
    its seed from that one."""

    def __init__(self, device: Source, cpu: Source) -> None:
        super().__init__(device.generator)
        self.jumps = device.jumps
        self._device, self._cpu = device, cpu

    def start(self, state: State) -> None:
        self._device.start(state)
        self._cpu.generator.manual_seed(seed_for(*state, bits=32))
        self._state, self._cpu_before = state, self._cpu.fingerprint()

    def finish(self, count: int) -> State:
        seed, offset = state = self._device.finish(count)
        if state == self._state and self._cpu.fingerprint() != self._cpu_before:
            return seed, offset + OFFSET_STEP
        return state


def source_of(generator: Any) -> Source:
    if isinstance(generator, np.random.Generator):
        return NumPyGenerator(generator)
    if generator is np.random or isinstance(generator, np.random.RandomState):
        return NumPyLegacy(generator)
    if not hasattr(generator, "get_offset"):
        raise TypeError(
            f"generator must be PyTorch's, NumPy's or samebits', not {type(generator).__name__}"
        )
    try:
        generator.get_offset()
    except RuntimeError:
        return TorchSequential(generator)
    return Counting(generator)


def global_sources(device: Any) -> list[Source]:
    """Those that a sampler on a PyTorch device, or else in NumPy, has by default: its own first."""
    if device is None:
        return [source_of(np.random)]
    torch = sys.modules["torch"]
    of_device = getattr(getattr(torch, device.type, None), "default_generators", None)
    own = [of_device[device.index]] if of_device else []
    return [source_of(each) for each in [*own, torch.default_generator]]
