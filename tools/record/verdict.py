"""Compares a new recording of a case with the one in its file."""

from __future__ import annotations

from dataclasses import dataclass

from record.system import Answer, NoAnswer
from record.vectors import Entry, Question

STATUSES = ("agrees", "new", "skipped", "differs", "failed")


@dataclass(frozen=True)
class Verdict:
    status: str
    detail: str = ""


def difference(name: str, new: object, old: object) -> str:
    new_words, old_words = str(new).split(), str(old).split()
    if isinstance(new, str) and len(new_words) == len(old_words) > 1:
        places = [i for i, word in enumerate(new_words) if word != old_words[i]]
        if places:
            first = places[0]
            return (
                f"{name} in {len(places)} of {len(new_words)} places, "
                f"at {first} with {new_words[first]} for {old_words[first]}"
            )
    if new is None or old is None:
        return f"{name} is {'missing' if new is None else 'added'}"
    return f"{name} is {new} for {old}"


def is_reordered(entry: Entry, recorded: Entry) -> bool:
    """Whether PyTorch drew these on GPUs of two sizes, with more values than one has threads."""
    both = [each.get("params", {}) for each in (entry, recorded)]
    if entry.get("type") != recorded.get("type") or not all("sm-count" in each for each in both):
        return False
    threads = {int(each["sm-count"]) * int(each["threads-per-sm"]) for each in both}
    parts = 2 if entry.get("type", "").startswith("complex") else 1
    return len(threads) == 2 and parts * int(both[0]["count"]) > min(threads)


def judge(question: Question, recorded: Entry, reply: Answer | NoAnswer) -> Verdict:
    if isinstance(reply, NoAnswer):
        return Verdict("failed" if reply.failed else "skipped", reply.reason)
    entry = {**question.fields, **reply.fields}
    if recorded == question.fields and entry.keys() != recorded.keys():
        return Verdict("new", "the file has no answer to compare with")
    differences = [
        difference(name, entry.get(name), recorded.get(name))
        for name in {**recorded, **entry}
        if name != "params" and entry.get(name) != recorded.get(name)
    ]
    if not differences:
        return Verdict("agrees")
    if is_reordered(entry, recorded):
        return Verdict("new", "PyTorch's order follows the GPU's size, and this one has another")
    return Verdict("differs", "; ".join(differences))
