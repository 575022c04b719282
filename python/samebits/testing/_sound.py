"""The audit of a sampler, as an assertion."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from samebits import _core
from samebits._arguments import integer, shape_of, word
from samebits._arrays import dtype_name
from samebits.testing._laws import law_of
from samebits.testing._reproducers import (
    Call,
    Name,
    call_source,
    calls_source,
    import_source,
    script,
)
from samebits.testing._results import Assertion, Waivers, reasons_for
from samebits.testing._sampler import Sampler, device_of

__tracebackhide__ = True

_FORMATS = {"float8_e4m3fn": "e4m3", "float8_e5m2": "e5m2"}
_AUDITED_AS = {"bool": "uint8"} | dict.fromkeys(_FORMATS, "float32")
_LAST_OFFSET = 2**64 - 1
_OWN_GENERATOR = (
    "\n  The audit seeds the global generator. If the sampler draws from another, give that as"
    "\n  generator=, or give the sampler a parameter `generator` or `seed`."
)


def _for_audit(call: Call, dtype: str) -> _core.Call:
    if call.seed is None and call.offset != 0:
        raise ValueError("a call with an offset needs a seed")
    state = None if call.seed is None else (word(call.seed, "seed"), word(call.offset, "offset"))
    configuration = "" if call.configuration is None else str(call.configuration)
    return _core.Call(dtype, shape_of(call.shape), state, call.strides or (), configuration)


def _from_audit(call: _core.Call, configurations: dict[str, Any]) -> Call:
    seed, offset = call.state or (None, 0)
    shape = call.shape[0] if len(call.shape) == 1 else tuple(call.shape)
    strides, configuration = tuple(call.strides) or None, configurations.get(call.configuration)
    return Call(shape, seed=seed, offset=offset, strides=strides, configuration=configuration)


def _largest_offset(sampler: Sampler, sample_size: int, stated: int | None) -> int:
    # Drawing up to an offset takes time. This much holds the audit's own successive calls.
    reachable = _LAST_OFFSET if sampler.jumps else 16 * max(sample_size, 2**20) - 8
    if stated is None:
        return reachable
    return min(reachable, integer(stated, "largest_offset", 0, _LAST_OFFSET))


def _by_audited_name(dtypes: list[Any]) -> dict[str, str]:
    spelt = [str(getattr(each, "__name__", each)).removeprefix("torch.") for each in dtypes]
    if len(dtypes) > 1 and set(spelt) & set(_FORMATS):
        raise ValueError("an 8-bit float is audited as float32, so give it an assertion of its own")
    names = spelt if spelt and spelt[0] in _FORMATS else list(map(dtype_name, dtypes))
    if {"bool", "uint8"} <= set(names):
        raise ValueError("bool is audited as uint8, so give each an assertion of its own")
    return {_AUDITED_AS.get(name, name): name for name in names}


def _configurations_by_name(given: Iterable[Any], calls: Sequence[Call] | None) -> dict[str, Any]:
    configurations = [given] if isinstance(given, str) else list(given)
    if calls is not None:
        if configurations:
            raise ValueError("with calls, give each Call its configuration, and no configurations")
        if not all(isinstance(each, Call) for each in calls):
            raise TypeError("calls must be a sequence of samebits.testing.Call")
        configurations = [c.configuration for c in calls if c.configuration is not None]
    return {str(each): each for each in configurations}


def assert_sound(
    sampler: Callable[..., Any],
    distribution: Any,
    /,
    *,
    dtype: Any = None,
    device: Any = None,
    generator: Any = None,
    configurations: Iterable[int | str] = (),
    waive: Waivers = (),
    calls: Sequence[Call] | None = None,
    closed: bool = False,
    forbid: float | Iterable[float] = (),
    format: str | None = None,
    false_alarms: float = 1e-6,
    sample_size: int | None = None,
    seed_bits: int = 64,
    largest_offset: int | None = None,
    **parameters: Any,
) -> list[str]:
    """Asserts that `sampler` draws independent values from `distribution` with `parameters`.

    The distribution is a name, a `samebits.Distribution`, or anything with a method `cdf`, such as
    `scipy.stats.gamma(2)`. A parameter of a named one may be a tensor, for a law of each element's
    own. A sampler with a parameter of that name gets it, in the shape of each call. Any other is
    called for the tensor's shape alone, and one of permutations for one of length `n`.

    The sampler is given an array to fill or, if its parameter is named `shape` or `size`, the shape
    of one to return. It also gets `generator`, `seed`, `offset`, `dtype`, `device` and
    `configuration`, if it has parameters of those names. With no generator and no seed it draws
    from the global generator. With `offset` it returns the offset of the next call. It may decline
    a call by raising `Unsupported`.

    dtype: One or several. By default float32, or an integer type for a law of integers.
    device: PyTorch's. With none, the arrays and the global generator are NumPy's.
    generator: The one that the sampler draws from. It is left as it was, as the global ones are.
    configurations: Ways to launch it, such as block sizes, which must all give the same values.
    waive: Known causes, or a mapping from them to reasons. Each must be found.
    calls: Makes only these calls, as a failure's reproducer does.
    closed: A uniform may return `high`.
    forbid: Values that must not occur, such as an exponential's 0.
    format: "e4m3", "e5m2" or "tf32", if the values are rounded to it and then widened.
    false_alarms: The chance that a sound sampler fails. Seeds are fixed, so a verdict repeats.
    sample_size: About the number of values in the largest call. The time follows it. By default
        2^20, and at most 2^12 draws of a sampler that has one shape.
    seed_bits, largest_offset: The limits of a sampler's `seed` and `offset`.

    Returns notes on what could have been detected, and on what went unchecked.
    """
    with Assertion("audit", "audit") as assertion:
        law = law_of(distribution, parameters)
        dtype = law.default_dtype if dtype is None else dtype
        given = list(dtype) if isinstance(dtype, list | tuple) else [dtype]
        dtypes = _by_audited_name(given)
        if calls is not None and len(dtypes) != 1:
            raise ValueError("calls need a single dtype")
        named = _configurations_by_name(configurations, calls)
        assertion.device = device_of(device, given, generator)
        seed_bits = integer(seed_bits, "seed_bits", 31, 64)
        adapted = Sampler(sampler, assertion.device, generator, dtypes, named, seed_bits, law)
        size = adapted.usual_sample_size if sample_size is None else sample_size
        size = integer(size, "sample_size", 0, 2**63 - 1)
        waivers = reasons_for(waive)
        forbidden = list(map(float, forbid)) if isinstance(forbid, Iterable) else [float(forbid)]

        with adapted.leaving_generators_as_they_were():
            outcome, findings, notes = _core.audit_sampler(
                draw=adapted.draw,
                default_generator=adapted.default_generator,
                distribution=law.name,
                parameters=law.numbers,
                tensors=law.tensors,
                cdf=law.cdf,
                dtypes=list(dtypes),
                configurations=list(named),
                calls=None if calls is None else [_for_audit(c, *dtypes) for c in calls],
                waivers=list(waivers),
                closed=closed,
                false_alarms=false_alarms,
                sample_size=size,
                largest_offset=_largest_offset(adapted, size, largest_offset),
                forbid=forbidden,
                format=format or _FORMATS.get(dtypes.get("float32", ""), ""),
            )
        assertion.notes = notes

        def explain(finding: _core.Finding) -> str:
            own = {name: Name(name) for name in law.tensors} if law.cdf is None else parameters
            keywords = (law.numbers | own if law.cdf is None else own) | {
                "calls": Name("calls"),
                "dtype": dtypes[finding.calls[0].dtype],
                "device": assertion.device and str(assertion.device),
                "generator": None if generator is None else Name("generator"),
                "closed": closed or None,
                "forbid": forbidden or None,
                "format": format,
                "false_alarms": None if false_alarms == 1e-6 else false_alarms,
                "sample_size": None if size <= 2**20 else size,
                "seed_bits": None if seed_bits == 64 else seed_bits,
            }
            lines = [
                "from samebits.testing import Call, assert_sound",
                import_source(sampler, "sampler"),
                *([] if generator is None else [import_source(generator, "generator")]),
                *(
                    f"{name} = ...  # As in the test."
                    for name in [*law.tensors, *["law"] * bool(law.cdf)]
                ),
                f"calls = {calls_source([_from_audit(call, named) for call in finding.calls])}",
                call_source(
                    "assert_sound",
                    ["sampler", repr(law.name) if law.cdf is None else "law"],
                    keywords,
                ),
            ]
            is_astray = finding.cause == "seed-ignored" and adapted.uses_global_generator
            advice = _OWN_GENERATOR if is_astray else ""
            return f"{finding.cause}: {finding.reason}{advice}\n\n{script('Reproducer', lines)}"

        assertion.conclude(
            outcome,
            waivers,
            lambda: "\n".join(explain(each) for each in findings if each.cause not in waivers),
        )
        return notes
