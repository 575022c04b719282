"""Systems that need no GPU. The recorder imports them in processes of their own."""

import os
import struct

from record.system import Answer, System, Unavailable
from record.vectors import describe


class Counting(System):
    """Draws the integers from the seed on."""

    step = 1

    def answer(self, question):
        params = question.fields["params"]
        assert question.fields.keys() == {"recipe", "params"}
        if params["count"] > 1000:
            raise Unavailable("the GPU is too small")
        values = [int(params["seed"]) + self.step * i for i in range(params["count"])]
        raw = struct.pack(f"<{len(values)}I", *values)
        return Answer(describe(memoryview(raw), "uint32", 4), {"gpu": "Abacus", "curand": "1.0"})


class CountingInTwos(Counting):
    step = 2


class Absent(System):
    def __init__(self, questions, kernels):
        import no_such_package  # noqa: F401


class Crashing(System):
    def answer(self, question):
        os._exit(1)
