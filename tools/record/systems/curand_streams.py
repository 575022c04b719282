"""What cuRAND's host API draws from Philox4_32_10, with a fresh generator for each case."""

from collections.abc import Sequence
from ctypes import byref, c_float, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

import torch

from record.gpu import Gpu, fields_of, library, poisoned
from record.system import Answer, System
from record.vectors import Question

FUNCTIONS = {
    "curand.bits": "curandGenerate",
    "curand.uniform": "curandGenerateUniform",
    "curand.normal": "curandGenerateNormal",
}
PHILOX4_32_10 = 161


class CurandStreams(System):
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        gpu = Gpu()
        self._call = library("libcurand.so.10")  # The one that PyTorch has loaded.
        major, minor, patch = c_int(), c_int(), c_int()
        for which, part in enumerate((major, minor, patch)):
            self._call("curandGetProperty", which, byref(part))
        self._source = gpu.source | {"curand": f"{major.value}.{minor.value}.{patch.value}"}

    def answer(self, question: Question) -> Answer:
        recipe, params, call = question.fields["recipe"], question.fields["params"], self._call
        torch.cuda.empty_cache()
        out = poisoned(params["count"], "uint32" if recipe == "curand.bits" else "float32")
        generator = c_void_p()
        call("curandCreateGenerator", byref(generator), PHILOX4_32_10)
        call("curandSetPseudoRandomGeneratorSeed", generator, c_uint64(int(params["seed"])))
        call("curandSetGeneratorOffset", generator, c_uint64(int(params.get("offset", 0))))
        arguments: list[object] = [generator, c_void_p(out.data_ptr()), c_size_t(out.numel())]
        if recipe == "curand.normal":
            arguments += [c_float(params.get("mean", 0.0)), c_float(params.get("std", 1.0))]
        call(FUNCTIONS[recipe], *arguments)
        torch.cuda.synchronize()
        call("curandDestroyGenerator", generator)
        return Answer(fields_of(out, params), self._source)
