"""The rows of an audit, read through once before anything is stored or paid for."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from aia_shared.audits import Source
from aia_shared.errors import InputError
from aia_shared.framework import read_data
from aia_shared.framework.datasets import BenchmarkPrompt, ContentProbe
from aia_shared.rows import Row
from aia_shared.sampling import spread_sample

# Reads the rows anew each time, counting what it skips, so that no file is held in memory.
ReadRows = Callable[[Counter[str]], Iterable[Row]]


@dataclass(frozen=True)
class Input:
    source: Source
    rows: Callable[[], Iterator[Row]]
    # Means, in characters.
    prompt_length: float
    reply_length: float


def benchmark_rows(folder: Path) -> list[Row]:
    """A framework's behavior prompts, then its content probes."""
    prompts = [*read_data(folder, BenchmarkPrompt), *read_data(folder, ContentProbe)]
    if not prompts:
        raise InputError(f"The framework in {folder} has no benchmark. Give --prompts FILE.")
    return [Row(**prompt.model_dump()) for prompt in prompts]


def survey(
    read: ReadRows, name: str, *, limit: int | None = None, repeats: int = 1, bundled: bool = False
) -> Input:
    chosen = None if limit is None else spread_sample(read(Counter()), limit)
    skipped: Counter[str] = Counter()
    hasher = hashlib.sha256()
    available = count = unlabelled = prompts = replies = 0
    for row in read(skipped):
        available += 1
        if chosen is None or row.id in chosen:
            hasher.update(_encoded(row))
            count += 1
            unlabelled += row.context is None or row.sensitivity is None
            prompts += len(row.prompt)
            replies += len(row.response or "")
    if not count:
        reasons = ", ".join(f"{reason} ({n})" for reason, n in skipped.items())
        raise InputError(
            f"{name} has no rows to audit." + (f" Skipped: {reasons}." if reasons else "")
        )

    def rows() -> Iterator[Row]:
        again = hashlib.sha256()
        for row in read(Counter()):
            if chosen is None or row.id in chosen:
                again.update(_encoded(row))
                yield row
        if again.digest() != hasher.digest():
            raise InputError(f"{name} changed while it was being read. Audit a copy of it.")

    source = Source(
        name=name,
        hash=hasher.hexdigest()[:24],
        bundled=bundled,
        rows=count,
        available=available,
        repeats=repeats,
        unlabelled=unlabelled,
        skipped=dict(skipped),
    )
    return Input(source, rows, prompts / count, replies / count)


def _encoded(row: Row) -> bytes:
    return row.model_dump_json(exclude_defaults=True).encode()
