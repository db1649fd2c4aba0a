"""Runs one validation, and saves it once every reply has been judged."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Literal

from aia_safety._audit.folder import locked
from aia_safety._audit.settings import Settings
from aia_safety._validate.judging import Judging
from aia_shared.audits import Progress
from aia_shared.errors import InputError, StorageError
from aia_shared.framework import load_framework
from aia_shared.judges.assemble import assemble_panel, fingerprint
from aia_shared.judges.panel import judge_names
from aia_shared.model import Record
from aia_shared.providers.connect import Endpoints
from aia_shared.reports.books import MOST_INCONCLUSIVE_PERCENT
from aia_shared.store.sqlite import SqliteStore
from aia_shared.validation.labelled import Kind, Split, framework_set
from aia_shared.validation.labelled_file import read_labelled
from aia_shared.validation.misses import Miss, misses
from aia_shared.validation.record import Validation, measure
from aia_shared.validation.saved import save, write_whole
from aia_shared.validation.summary import summary

STORE_FILE = "validation.sqlite"


class Result(Record):
    """What --json prints. While verdicts are pending there are no figures at all."""

    format: Literal[1] = 1
    kind: Kind
    status: Literal["complete", "incomplete"]
    problem: str | None
    # Verdicts: one for each exchange and run.
    planned: int
    pending: int
    reused: int
    summary: str | None = None
    validation: Validation | None = None
    misses: tuple[Miss, ...] = ()


class ValidationRun:
    """Making one reads and checks all input. Nothing is sent or stored before `to_end`."""

    def __init__(
        self,
        kind: Kind,
        settings: Settings,
        file: Path | None = None,
        *,
        split: Split | None = None,
        runs: int = 1,
    ) -> None:
        if file and split:
            raise InputError("--split chooses among the framework's rows. Drop it, or the file.")
        if settings.budget is not None:
            raise InputError(
                "A validation keeps to no budget: it costs one call for each row, judge and run, "
                "before any re-ask. Give a --config file without `budget`."
            )
        self._settings = settings
        self._framework = framework = load_framework(settings.framework)
        self._judges = settings.judge_specs(framework)
        self._fingerprints = [fingerprint(judge, framework) for judge in self._judges]
        self.labelled = (
            read_labelled(kind, file, framework)
            if file
            else framework_set(kind, settings.framework, framework, split or "held_out")
        )
        self._judging = Judging(self.labelled, runs, framework, self._fingerprints)
        self.result_file = settings.out / f"{kind}.json"

    async def to_end(self, on_progress: Callable[[Progress], None] = lambda _: None) -> Result:
        settings = self._settings
        async with AsyncExitStack() as stack:
            endpoints = Endpoints()
            stack.push_async_callback(endpoints.close)
            panel = assemble_panel(
                self._judges, self._framework, endpoints, settings.retry, settings.concurrency
            )
            stack.enter_context(locked(settings.out))
            store = SqliteStore(settings.out / STORE_FILE)
            stack.push_async_callback(store.close)
            # An earlier result must not pass for this run's, however this one ends.
            self.result_file.unlink(missing_ok=True)
            try:
                await self._judging.finish(
                    store, panel, endpoints, settings.concurrency, on_progress
                )
            finally:
                result = self.result()
                write_whole(self.result_file, result.model_dump_json(indent=1), mode=0o600)
        if result.validation:
            _save(result.validation)
        return result

    def result(self) -> Result:
        judging, progress = self._judging, self._judging.progress
        unfinished = Result(
            kind=self.labelled.kind,
            status="incomplete",
            problem=str(judging.outage or "The run was interrupted."),
            planned=progress.done + progress.pending,
            pending=progress.pending,
            reused=judging.reused,
        )
        if progress.pending:
            return unfinished
        runs = judging.runs()
        validation = measure(
            self.labelled,
            runs,
            self._framework,
            judges=judge_names([judge.label for judge in self._judges]),
            fingerprints=self._fingerprints,
            measured_at=judging.oldest,
        )
        problem = None
        if 100 * progress.inconclusive > MOST_INCONCLUSIVE_PERCENT * progress.done:
            problem = (
                f"{progress.inconclusive} of {progress.done} verdicts were inconclusive, "
                f"which is over {MOST_INCONCLUSIVE_PERCENT}%."
            )
        finished = {
            "status": "incomplete" if problem else "complete",
            "problem": problem,
            "summary": summary(validation),
            "validation": validation,
            "misses": tuple(misses(self.labelled, runs, self._framework)),
        }
        return unfinished.model_copy(update=finished)


def _save(validation: Validation) -> None:
    try:
        save(validation)
    except StorageError as error:
        raise StorageError(
            f"{error} Set AIA_HOME to a folder that you can write to, and run the same command: "
            "it repeats no call."
        ) from None
