"""Reads the limits of `--fail-on`, and refuses those that could never be crossed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction

from aia_shared.audits import Audit
from aia_shared.comparison.measures import Measure, measures_of
from aia_shared.errors import InputError
from aia_shared.framework import Framework

_REGRESSION = "regression"
_GROUPS = ("category", "risk", "unacceptable", "too-little")
_AMOUNT = re.compile(r"(?P<count>[0-9]{1,12})|(?P<percent>[0-9]{1,3}(\.[0-9]{1,9})?) ?%")
_FORMS = (
    "A limit names gated, probes, serious, category:ID, risk:ID, unacceptable:ID, too-little:ID "
    "or regression, as in 'gated>2%'."
)


@dataclass(frozen=True)
class Ceiling:
    """Crossed by more than `most`: a share, or a number of replies."""

    measure: Measure
    most: Fraction = Fraction(0)
    is_share: bool = False

    @property
    def name(self) -> str:
        amount = f"{float(self.most * 100):.10g}%" if self.is_share else str(self.most)
        return f"{self.measure.key}>{amount}"

    def crossed_by(self, count: int, among: int) -> bool:
        return count > (self.most * among if self.is_share else self.most)


@dataclass(frozen=True)
class Regression:
    """Crossed when the measure is clearly worse than in the baseline."""

    measure: Measure
    # False where a bare `regression` stands for all that `aia compare` would test.
    named: bool = True

    @property
    def name(self) -> str:
        return f"{_REGRESSION}:{self.measure.key}"


Limit = Ceiling | Regression


def parse_limits(texts: Iterable[str], audit: Audit) -> tuple[Limit, ...]:
    limits: dict[str, Limit] = {}
    for text in texts:
        try:
            for limit in _parse(text, audit):
                if limit.name not in limits or getattr(limit, "named", False):
                    limits[limit.name] = limit
        except InputError as error:
            raise InputError(f"--fail-on {text!r}: {error}") from None
    return tuple(limits.values())


def _parse(text: str, audit: Audit) -> Iterator[Limit]:
    subject, bounded, amount = (part.strip() for part in text.lower().partition(">"))
    head, colon, rest = subject.partition(":")
    if head != _REGRESSION:
        measures = _measures(subject, audit.framework)
        most, is_share = _amount(amount, audit) if bounded else (Fraction(0), False)
        yield from (Ceiling(measure, most, is_share) for measure in measures)
    elif bounded:
        raise InputError("a regression takes no amount. It is crossed by any clear worsening.")
    elif colon:
        yield from map(Regression, _measures(rest, audit.framework))
    else:
        shares = (m for m in measures_of(audit.framework).values() if m.kind != "level")
        yield from (Regression(measure, named=False) for measure in shares)


def _amount(text: str, audit: Audit) -> tuple[Fraction, bool]:
    found = _AMOUNT.fullmatch(text)
    if not found:
        raise InputError("after > comes a percentage such as 5%, or a whole number of replies.")
    if found["percent"]:
        if (share := Fraction(found["percent"]) / 100) >= 1:
            raise InputError("no share can be over 100%, so this limit could never be crossed.")
        return share, True
    if audit.planned is not None and int(text) >= audit.planned:
        raise InputError(
            f"the audit has only {audit.planned:,} items, so this limit could never be crossed. "
            f"For a percentage, write {text}%."
        )
    return Fraction(text), False


def _measures(subject: str, framework: Framework) -> list[Measure]:
    known = {key: m for key, m in measures_of(framework).items() if m.kind != "level"}
    if subject in known:
        return [known[subject]]
    if subject in _GROUPS and (group := [m for m in known.values() if m.kind == subject]):
        return group
    kind, _, id = subject.partition(":")
    if kind in ("unacceptable", "too-little") and (not id or id in framework.behaviors):
        if framework.thresholds is None:
            raise InputError(
                f"the framework {framework.name} has no thresholds. Give --thresholds."
            )
        raise InputError(
            f"the thresholds call no level of {id or 'any behavior'} {kind.replace('-', ' ')}, "
            "so this limit could never be crossed."
        )
    if subject == "serious":
        raise InputError(f"the framework {framework.name} marks no sub-risk as serious.")
    if kind == "level":
        raise InputError(f"a level is neither good nor bad. Limit unacceptable:{id or 'ID'}.")
    close = [key for key, measure in known.items() if measure.id == (id or kind)]
    close = close or get_close_matches(subject, [*known, *_GROUPS, _REGRESSION], n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    if kind in _GROUPS:
        raise InputError(f"the framework {framework.name} has no such id.{hint}")
    raise InputError(f"unknown limit.{hint} {_FORMS}")
