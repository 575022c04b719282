"""What Triton's random functions draw: those of the installed release, and of compiled ones."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from record.gpu import Gpu, fields_of, poisoned
from record.releases.kernels import BLOCK, compile_installed, is_release, width_of
from record.releases.loader import Release, find_release, releases_in
from record.system import Answer, System, Unavailable, in_own_process
from record.vectors import Question

# Whichever Triton is installed is asked this release's cases, besides its own.
BASELINE = "3.6"


class TritonStreams(System):
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        self._gpu = Gpu()
        self._scratch = tempfile.TemporaryDirectory()
        folder = Path(self._scratch.name)
        # Compiling for a release before 3.0 takes over the name `torch`.
        in_own_process(compile_installed, folder, self._gpu.capability, questions, BASELINE)
        self._installed = releases_in(folder)
        self._compiled = releases_in(kernels)

    def _release_for(self, label: str) -> Release:
        if self._installed and is_release(label, BASELINE):
            return self._installed[0]
        return find_release(self._installed + self._compiled, label, self._gpu.capability)

    def answer(self, question: Question) -> Answer:
        params = question.fields["params"]
        label = params.get("triton", BASELINE)
        release = self._release_for(label)
        kernel = release.streams.get(str(question))
        if kernel is None:
            raise Unavailable("--kernels is older than the case; compile again")
        count = params["count"]
        out = poisoned(count, kernel["element"])
        values = [out.data_ptr(), int(params["seed"]), int(params.get("offset", 0)), count]
        programs = -(-count // (width_of(question) * BLOCK))
        release.launch(kernel["image"], programs, values)
        fields = fields_of(out, params)
        if "triton" not in params or not is_release(release.label, label):
            fields["params"] = params | {"triton": release.label}
        return Answer(fields, self._gpu.source | {"triton": release.label})
