"""With this folder on PYTHONPATH, a worker gets NumPy in place of Triton and PyTorch.

The variable STAND_IN names what is wrong with it.
"""

import os
import signal
import sys
import time
from types import SimpleNamespace

import numpy as np

import samebits.triton
from samebits._backends.base import Backend, BackendFailure, Declaration, Unsupported, dims

FLAW = os.environ.get("STAND_IN", "")
SMS, THREADS_PER_SM = 3, 256
VERSIONS = {"triton": "3.6.0+git1a2b3c", "torch": "2.11.0+cu130"}


def philox(seed, *counter):
    c0, c1, c2, c3 = np.broadcast_arrays(*(np.asarray(c, np.uint64) % 2**32 for c in counter))
    k0, k1 = seed % 2**32, (seed >> 32) % 2**32
    for _ in range(10):
        a, b = c0 * np.uint64(0xD2511F53), c2 * np.uint64(0xCD9E8D57)
        c0, c1, c2, c3 = (b >> 32) ^ c1 ^ k0, b % 2**32, (a >> 32) ^ c3 ^ k1, a % 2**32
        k0, k1 = (k0 + 0x9E3779B9) % 2**32, (k1 + 0xBB67AE85) % 2**32
    return c0, c1, c2, c3


def indices(parameters, out, start):
    if isinstance(start, int):
        return start + np.arange(out.count).reshape(out.shape)
    box = [index + at for index, at in zip(np.indices(out.shape), start, strict=True)]
    return np.ravel_multi_index(box, dims(parameters["shape"]))


class StandIn(Backend):
    def __init__(self, name, device):
        if device == "absent":
            raise Unsupported("the stand-in finds no device 'absent'")
        print("a new worker")
        self.is_broken = False
        self.declaration = Declaration(
            supports=[
                "umulhi int32 uint32",
                "math.neg float32",
                "math.fma float64",
                "triton.randint triton",
                "torch.randint int64 low high sm-count threads-per-sm",
                "conj complex64 conjugate",
            ],
            device=device or "numpy",
            device_name="NumPy",
            versions={name: os.environ.get("STAND_IN_VERSION", VERSIONS[name])},
            nvidia=device == "cuda",
            gpu=(SMS, THREADS_PER_SM) if name == "torch" else None,
        )

    def misbehave(self):
        if FLAW in ("refuses", "compiler-crash", "slow-compiler"):
            with self.compiling():
                if FLAW == "refuses":
                    raise BackendFailure("does-not-compile", "no lowering for mulhi")
                if FLAW == "compiler-crash":
                    os.kill(os.getpid(), signal.SIGKILL)
                time.sleep(3)
        elif FLAW == "crash":
            with self.compiling():
                pass
            os.kill(os.getpid(), signal.SIGKILL)
        elif FLAW in ("sticky-error", "passing-error"):
            self.is_broken = FLAW == "sticky-error"
            raise RuntimeError("launch failed") from ValueError("illegal address\nSee the manual")

    def evaluate(self, name, parameters, operands, results):
        x = [operand.numpy() for operand in operands]
        if name == "math.fma":
            results[0].numpy()[...] = samebits.triton.fma(x[1], x[0], x[2])
            return
        if name == "math.neg":
            results[0].numpy()[...] = 0 - x[0]
            return
        if operands[0].dtype == "int32":
            self.misbehave()
        if FLAW != "signed-umulhi":
            x = [each.view(np.uint32) for each in x]
        results[0].numpy()[...] = x[0].astype(np.uint64) * x[1].astype(np.uint64) >> 32

    def fill(self, name, parameters, out, start=0, inputs=()):
        seed, offset = int(parameters["seed"]), int(parameters["offset"])
        i = indices(parameters, out, start)
        if name == "triton.randint":
            out.numpy()[...] = philox(seed, offset % 2**32 + i, 0, 0, 0)[0]
        else:
            threads = min(SMS * THREADS_PER_SM, -(-out.count // 256) * 256)
            steps = -(-out.count // (4 * threads))
            assert int(parameters["next-offset"]) == offset + 4 * steps
            words = philox(seed, offset // 4 + i // (4 * threads), 0, i % threads, 0)
            out.numpy()[...] = np.choose(i // threads % 4, words) % int(parameters["high"])
        if FLAW == "stray-write":
            out.storage[out.offset - 1] = 0

    def conjugate(self, inputs, out, negate=True):
        x, y = inputs[0].numpy(), out.numpy()
        y[...] = x
        if negate:
            y.imag[...] = 0 - x.imag if FLAW == "subtracts" else np.negative(x.imag.copy())
        if negate and FLAW == "adder":
            y.imag[np.isnan(x.imag)] = np.array(0x7FFFFFFF, np.uint32).view(np.float32)

    def synchronize(self):
        if self.is_broken:
            raise RuntimeError("illegal address")


if FLAW == "no-packages":
    sys.modules["torch"] = None
else:
    for each in ("triton", "torch"):
        sys.modules[f"samebits._backends.{each}_backend"] = SimpleNamespace(
            open_backend=lambda device, name=each: StandIn(name, device)
        )
