"""Times samebits' CUDA kernels beside their peers, and holds each output to the peer's bits.

Needs a GPU, PyTorch and Triton. The exit status is 1 if any bits differ.
"""

import argparse
import ctypes
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import gpu_peers as peers
import torch
import triton
import triton.language as tl
from gpu_peers import Peer

COUNT = 2**28
MATRIX = (8192, 16384)  # Of complex64: 1 GiB.
ROUNDS = 7
CALLS = 10

Run = Callable[[], object]


class Samebits:
    def __init__(self, bridge: Path) -> None:
        self._library = ctypes.CDLL(str(bridge.resolve()))

    def _call(self, name: str, *arguments: object) -> None:
        function = getattr(self._library, name)
        function.restype = ctypes.c_char_p
        if error := function(*arguments):
            raise RuntimeError(error.decode())

    def fill(self, recipe: str, out: torch.Tensor, peer: Peer) -> None:
        dtype = str(out.dtype).removeprefix("torch.")
        given = (("seed", peers.SEED), ("count", COUNT), ("dtype", dtype), *peer.parameters)
        given += (("torch", torch.__version__),) if recipe.startswith("torch.") else ()
        words = [recipe.encode(), *(str(word).encode() for pair in given for word in pair), None]
        array = (ctypes.c_char_p * len(words))(*words)
        source = None if peer.source is None else peer.source.data_ptr()
        self._call("bridge_fill", ctypes.c_void_p(out.data_ptr()), ctypes.c_void_p(source), array)

    def conj(self, source: torch.Tensor, out: torch.Tensor, _peer: Peer) -> None:
        pointers = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (source, out))
        sizes = map(ctypes.c_int64, (*source.shape, *source.stride()))
        self._call("bridge_conj", *pointers, *sizes)


@dataclass
class Row:
    name: str
    ours: Callable[[Peer], None]
    # The fastest of them counts.
    candidates: list[Peer]
    # Writes the right bits, where running the peer once more does not.
    witness: Run | None = None


def rows(
    samebits: Samebits, ours: torch.Tensor, theirs: torch.Tensor, flaggems: Path | None
) -> Iterator[Row]:
    """`ours` and `theirs` have room for one value more than COUNT."""
    mine, other = ours[:COUNT], theirs[:COUNT]

    def recipe(name: str, candidates: list[Peer], witness: Run | None = None) -> Row:
        return Row(name, partial(samebits.fill, name, mine), candidates, witness)

    plain_fill = Peer("a plain fill", lambda: other.fill_(1.2345))
    yield recipe("triton.rand4x", [plain_fill], peers.triton_4x(tl.rand4x, other)[0].run)
    yield recipe("triton.randn4x", peers.triton_4x(tl.randn4x, other))
    yield recipe("flaggems.cauchy", peers.flaggems_cauchy(peers.flaggems_kernel(flaggems), other))
    for law in ("uniform", "normal", "cauchy", "exponential"):
        yield recipe(f"torch.{law}", peers.torch_method(f"{law}_", other))
    yield recipe("torch.geometric", peers.torch_method("geometric_", other, p=0.1))
    given = torch.rand(COUNT, device="cuda")
    yield recipe("torch.bernoulli_tensor", [peers.torch_sampler("bernoulli", given)])
    for law, function in (("gamma", "_standard_gamma"), ("poisson", "poisson")):
        yield recipe(f"torch.{law}", [peers.torch_sampler(function, 10 * given)])
    forms: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
        "bfloat16": lambda memory: memory.view(torch.bfloat16)[:COUNT],
        "4 bytes off alignment": lambda memory: memory[1:],
    }
    for form, part_of in forms.items():
        fill = partial(samebits.fill, "torch.normal", part_of(ours))
        yield Row(f"torch.normal, {form}", fill, peers.torch_method("normal_", part_of(theirs)))
    curand = Peer("cuRAND", partial(peers.Curand().normal, other))
    yield recipe("curand.normal", [curand], lambda: peers.Curand().normal(other))

    source = torch.randn(MATRIX, dtype=torch.complex64, device="cuda")
    turned = source.view(MATRIX[::-1]).T
    my_matrix, matrix = (out.view(torch.complex64).view(MATRIX) for out in (mine, other))
    copy = Peer("a copy", lambda: matrix.copy_(source))
    witness = peers.torch_conj(source, matrix)[0].run
    yield Row("conj, contiguous", partial(samebits.conj, source, my_matrix), [copy], witness)
    yield Row(
        "conj, transposed",
        partial(samebits.conj, turned, my_matrix),
        peers.torch_conj(turned, matrix),
    )


def median_times(runs: Sequence[Run], rounds: int) -> list[float]:
    """In ms. The runs take turns, so that a drifting clock affects all alike."""
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(rounds):
        for run, own in zip(runs, times, strict=True):
            events = [torch.cuda.Event(enable_timing=True) for _ in range(CALLS + 1)]
            # The first call is not timed. It lets the host get ahead, so the GPU never waits.
            for event in events:
                run()
                event.record()
            torch.cuda.synchronize()
            own += map(torch.cuda.Event.elapsed_time, events, events[1:])
    return [statistics.median(own) for own in times]


def measure(row: Row, ours: torch.Tensor, theirs: torch.Tensor) -> bool:
    """Prints the row, and returns whether the bits agree."""
    trials = median_times([peer.run for peer in row.candidates], rounds=2)
    peer = row.candidates[trials.index(min(trials))]
    ours.fill_(torch.nan)
    our_time, peer_time = median_times([partial(row.ours, peer), peer.run], ROUNDS)
    theirs.fill_(torch.nan)
    result = (row.witness or peer.run)()
    if peer.source is not None:
        theirs[:COUNT] = result
    wrong = int((ours.view(torch.int32) != theirs.view(torch.int32)).sum())
    bits = f"{wrong} words DIFFER" if wrong else "same"
    print(
        f"| {row.name} | {our_time:.3f} | {peer.label} | {peer_time:.3f} "
        f"| {peer_time / our_time:.2f}x | {bits} |",
        flush=True,
    )
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bridge", type=Path, help="the library built from bridge.cpp")
    parser.add_argument(
        "--flaggems", type=Path, metavar="FILE", help="FlagGems' ops/cauchy.py, if not installed"
    )
    arguments = parser.parse_args()
    if arguments.flaggems and not arguments.flaggems.is_file():
        parser.error(f"--flaggems: {arguments.flaggems} is not a file")
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    print(
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, Triton {triton.__version__}."
        f" Medians of {ROUNDS * CALLS} calls, each of 2^28 values or 1 GiB.\n"
    )
    print("| Call | samebits, ms | Peer | Peer, ms | Speed | Bits |\n|---|---|---|---|---|---|")
    ours, theirs = (torch.empty(COUNT + 1, device="cuda") for _ in range(2))
    agreed = True
    for row in rows(Samebits(arguments.bridge), ours, theirs, arguments.flaggems):
        if row.candidates:
            agreed &= measure(row, ours, theirs)
        else:
            print(f"| {row.name} | | skipped: no FlagGems with cauchy_; see --flaggems | | | |")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
