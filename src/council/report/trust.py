"""How far to trust a verdict, and what the user's own tests are worth, in plain sentences."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from council.mutation.cover import Cover
from council.mutation.own_records import OwnTests
from council.mutation.power import Survivor, Unreached
from council.report.statements import some
from council.report.verdict import Uncounted, Verdict
from council.report.weakest import weak_seats, weakest
from council.words import count, listed

# Conventions: how many are named in a sentence. The page has them all.
_FILES = 4
_LINES = 8
_TESTS = 4
_EXCLUDED = {
    "crashed": "that crashed",
    "grey": "that stayed within rounding or the declared order",
    "identical": "that changed no answer",
    "small": "under 0.1%",
    "uncompilable": "that did not compile",
    "undrawn": "past the budget of compiles",
    "unreached": "that no problem reached",
}


def trust(verdict: Verdict) -> list[str]:
    sentences = []
    if verdict.outcome == "fail":
        sentences.append("A failure is a measurement, and stands whatever else the checks miss.")
    power = verdict.power
    if power is None:
        return [*sentences, "No faults were planted, so what the checks can miss is not measured."]
    faults, twins = verdict.faults, power.council.rejected
    sentences.append(
        f"The checks caught {faults.caught:,} of {count(faults.faulty, 'fault')} planted in this "
        f"solver, and rejected {twins.count:,} of {count(twins.total, 'correct solver')}."
    )
    if power.excluded:
        sentences.append(_excluded(power.excluded))
    if power.survivors:
        missed = count(len(power.survivors), "planted fault")
        sentences.append(f"{missed} got past them: {places(power.survivors)}.")
    if power.unreached:
        sentences.append(_unreached(power.unreached))
    sentences.append(weakest(verdict))
    panel = verdict.independence.false_accept
    if panel.n_eff is not None and not isinstance(panel, Uncounted):
        sentences.append(
            f"By how often they miss the same faults, the {panel.seats.dependence.k} seats, or "
            f"methods, count as {panel.n_eff:.1f} independent ones."
        )
    if power.cover and power.cover.fewest:
        sentences.append(_cover(power.cover))
    return sentences


def _excluded(counts: Mapping[str, int]) -> str:
    parts = [f"{number:,} {_EXCLUDED.get(label, label)}" for label, number in counts.items()]
    return f"That leaves out {count(sum(counts.values()), 'planted edit')}: {listed(parts)}."


def _unreached(files: Sequence[Unreached]) -> str:
    named = [stretches(each, _LINES) for each in files[:_FILES]]
    if len(files) > _FILES:
        named.append(count(len(files) - _FILES, "more file"))
    return f"While faults were planted, no scene ran this code: {'; '.join(named)}."


def stretches(code: Unreached, most: int | None = None) -> str:
    """As in "a.py:3, 7–9" or "all of a.py"."""
    if code.whole:
        return f"all of {code.file}"
    spans = [f"{first}–{last}" if last > first else str(first) for first, last in code.lines]
    return f"{code.file}:{some(spans, most or len(spans))}" if spans else code.file


def _cover(cover: Cover) -> str:
    sentence = f"All that the admitted seats catch is caught by {listed(cover.fewest)}."
    alone = [f"{seat} {number:,}" for seat, number in cover.alone.items() if number]
    if alone:
        return f"{sentence} Caught by one seat alone: {', '.join(alone)}."
    return f"{sentence} No fault is caught by one seat alone."


def trust_in_brief(verdict: Verdict) -> str:
    if verdict.power is None:
        return "not measured"
    caught = f"caught {verdict.faults.caught:,} of {count(verdict.faults.faulty, 'planted fault')}"
    left_out = verdict.power.excluded
    if left_out:
        counts = ", ".join(f"{number:,} {label}" for label, number in left_out.items())
        caught += f", leaving out {sum(left_out.values()):,} ({counts})"
    weak = weak_seats(verdict)
    return f"{caught}; {listed(weak)} fell short" if weak else caught


def places(faults: Sequence[Survivor]) -> str:
    """As in "a.py:3, 7; 2 in the solver's inputs or outputs"."""
    lines: dict[str, set[int]] = {}
    for fault in faults:
        if fault.file:
            lines.setdefault(fault.file, set())
            if fault.line:
                lines[fault.file].add(fault.line)
    named = []
    for file, numbers in list(lines.items())[:_FILES]:
        shown = some([str(number) for number in sorted(numbers)], _LINES)
        named.append(f"{file}:{shown}" if shown else file)
    if len(lines) > _FILES:
        named.append(count(len(lines) - _FILES, "more file"))
    outside = sum(not fault.file for fault in faults)
    if outside:
        named.append(f"{outside:,} in the solver's inputs or outputs")
    return "; ".join(named)


def own_tests(tests: OwnTests) -> list[str]:
    sentences = []
    if tests.tests:
        sentences.append(
            f"Your {count(len(tests.tests), 'test')} caught {tests.caught:,} of "
            f"{count(tests.faulty, 'fault')} planted in the source."
        )
    if tests.raised:
        sentences.append(f"{tests.raised:,} more made the solver raise or hang under them.")
    idle = [test.id for test in tests.tests if not test.caught]
    if idle:
        sentences.append(f"Caught nothing: {some(idle, _TESTS)}.")
    catching = len(tests.tests) - len(idle)
    if catching > 1 and tests.n_eff is not None:
        sentences.append(
            f"The {catching} that caught some count as {tests.n_eff:.1f} independent tests."
        )
    only_council = [fault for fault in tests.missed if fault.id in tests.only_council]
    if only_council:
        sentences.append(f"Only the council caught {len(only_council):,}: {places(only_council)}.")
    if tests.only_tests:
        sentences.append(f"Only your tests caught {len(tests.only_tests):,}.")
    if tests.left_out:
        left_out = [f"{each.id}, which {each.reason}" for each in tests.left_out]
        more = len(left_out) - 1
        sentences.append(f"Left out: {left_out[0]}" + (f"; and {more} more." if more else "."))
    return sentences + tests.notes
