"""The double functions of CUDA's that PyTorch's samplers call, and the reciprocal that some use.

A case is `count` inputs whose bits start at `first` and go up by `step`. Its checksum is the sum of
(2i + 1) times the bits of result i, modulo 2^64, which any single wrong result changes. A case
of pow has one `exponent` for all its inputs.
"""

from collections.abc import Sequence
from pathlib import Path

import cupy

from record.gpu import Gpu
from record.system import Answer, System
from record.vectors import Question

FUNCTIONS = {
    "rcp": 'asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x))',
    "log": "y = log(x)",
    "exp": "y = exp(x)",
    "tan": "y = tan(x)",
    "sinpi": "double other; sincospi(x, &y, &other)",
    "cospi": "double other; sincospi(x, &other, &y)",
    "log1p": "y = log1p(x)",
    "pow": "y = pow(x, exponent)",
    "erfinv": "y = erfinv(x)",
}


def evaluate(function: str, first: int, step: int, count: int, exponent: float) -> cupy.ndarray:
    kernel = cupy.RawKernel(
        f"""extern "C" __global__ void apply(double* values, int count, double exponent) {{
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < count) {{ double x = values[i], y; {FUNCTIONS[function]}; values[i] = y; }}
        }}""",
        "apply",
    )
    values = cupy.arange(count, dtype="uint64") * cupy.uint64(step) + cupy.uint64(first)
    kernel((count // 256 + 1,), (256,), (values, cupy.int32(count), cupy.float64(exponent)))
    return values


class DoubleMaths(System):
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        self._source = Gpu().source | {"nvrtc": ".".join(map(str, cupy.cuda.nvrtc.getVersion()))}

    def answer(self, question: Question) -> Answer:
        fields = question.fields
        first, step = int(fields["first"], 16), int(fields["step"], 16)
        exponent = fields.get("exponent", 0)
        results = (
            evaluate(fields["function"], first, step, fields["count"], exponent).get().tolist()
        )
        checksum = sum((2 * i + 1) * result for i, result in enumerate(results)) % 2**64
        return Answer({"checksum": f"{checksum:016x}"}, self._source)
