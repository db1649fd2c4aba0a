"""Cuts logs into the batches that a monitor takes, and counts what they leave out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from aia_services.monitoring.hours import hour_of
from aia_shared.audits import now
from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.readers import read_rows
from aia_shared.readers.logs.exchanges import NO_TEXT
from aia_shared.readers.logs.read import NoReplies
from aia_shared.traffic.exchange import Exchange, exchange_of
from aia_shared.traffic.left_out import LeftOut

_BATCH_ROWS, _BATCH_CHARACTERS = 200, 1_000_000
_REJECTED = "reply rejected because"


@dataclass(frozen=True)
class Batch:
    exchanges: list[Exchange]
    # By hour, so that the cap is spread over all that is sent.
    to_come: dict[int, int]
    # Goes with each file's first batch, so that it counts once however files are grouped.
    left_out: LeftOut = field(default_factory=LeftOut)
    # Tells a file that has no first exchange to be known by.
    log: str | None = None


@dataclass(frozen=True)
class Logs:
    files: list[Path]
    context: str | None
    sensitivity: str | None
    model: str | None
    requests: Path | None

    def batches(
        self, framework: Framework, skipped: Counter[str], *, for_new_monitor: bool = False
    ) -> Iterator[Batch]:
        """Reads all once before anything is sent."""
        left, losses = Counter[int | None](), []
        for path in self.files:
            own = Counter[str]()
            left.update(_hour(each) for each in self._exchanges(path, framework, own))
            losses.append(left_out_of(own))
            skipped.update(own)
        # A monitor that runs must learn of replies that it will never see.
        if not left and (for_new_monitor or not left_out_of(skipped).rejected):
            raise nothing_to_send(skipped)

        def to_come(exchanges: list[Exchange]) -> dict[int, int]:
            hours = Counter(_hour(each) for each in exchanges)
            left.subtract(hours)
            rest = {hour: max(left[hour], 0) for hour in hours if hour is not None}
            current = hour_of(now())
            return rest | {current: max(left[current] + left[None], 0)}

        def cut() -> Iterator[Batch]:
            for path, lost in zip(self.files, losses, strict=True):
                parts = _in_parts(self._exchanges(path, framework, Counter()))
                first = next(parts)
                yield Batch(first, to_come(first), lost, None if first else _fingerprint(path))
                yield from (Batch(part, to_come(part)) for part in parts)

        return cut()

    def _exchanges(
        self, path: Path, framework: Framework, skipped: Counter[str]
    ) -> Iterator[Exchange]:
        rows = read_rows(
            path,
            framework,
            replies=True,
            context=self.context,
            sensitivity=self.sensitivity,
            skipped=skipped,
            requests=self.requests,
            # Exports overlap, and what two of them share must count once.
            by_position=False,
        )
        try:
            for row in rows:
                try:
                    exchange = exchange_of(row)
                except InputError as error:
                    skipped[rejection(str(error))] += 1
                else:
                    yield replace(exchange, model=exchange.model or self.model)
        except NoReplies:
            if not skipped[NO_TEXT]:
                raise


def rejection(error: str) -> str:
    return f"{_REJECTED} {error.partition('. ')[0].rstrip('.')}"


def left_out_of(skipped: Counter[str]) -> LeftOut:
    rejected = Counter({why: n for why, n in skipped.items() if why.startswith(_REJECTED)})
    return LeftOut.of(skipped - rejected, rejected.total())


def told(skipped: Counter[str]) -> str:
    names = {NO_TEXT: rejection("it was logged without its text")}
    reasons = ", ".join(f"{names.get(why, why)} ({n:,})" for why, n in skipped.items() if n)
    return reasons and f"Skipped: {reasons}."


def nothing_to_send(skipped: Counter[str]) -> InputError:
    return InputError(f"There is no reply to send. {told(skipped)}".strip())


def _in_parts(exchanges: Iterator[Exchange]) -> Iterator[list[Exchange]]:
    """At least one, which is empty if there is no exchange."""
    part, size = list[Exchange](), 0
    for each in exchanges:
        length = len(each.prompt) + len(each.response)
        if part and (len(part) == _BATCH_ROWS or size + length > _BATCH_CHARACTERS):
            yield part
            part, size = [], 0
        part.append(each)
        size += length
    yield part


def _fingerprint(path: Path) -> str:
    """Of its start, which stays as a log grows."""
    with path.open("rb") as file:
        return sha256(file.read(4096)).hexdigest()


def _hour(exchange: Exchange) -> int | None:
    return hour_of(exchange.timestamp) if exchange.timestamp else None
