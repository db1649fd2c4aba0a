"""Runs a command's coroutine with a progress bar, and stops it cleanly on Ctrl-C."""

import asyncio
import signal
import sys
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from rich import progress as bars
from rich.console import Console

from aia_shared.audits import Progress
from aia_shared.text import printable

T = TypeVar("T")
_SECONDS_BETWEEN_LOG_LINES = 15


def say(message: str) -> None:
    """Tell the user something that is not the command's result."""
    # Ctrl-C also ends a `tee` that reads this, and the run must still stop and write its report.
    with suppress(BrokenPipeError):
        print(printable(message), file=sys.stderr, flush=True)


def run_interruptibly(work: Coroutine[Any, Any, T]) -> T | None:
    """None if Ctrl-C or SIGTERM cancelled the work."""

    async def main() -> T | None:
        task = asyncio.create_task(work)

        def stop() -> None:
            if not task.cancelling():
                say("Stopping. Calls under way may finish; press Ctrl-C again to drop them.")
            task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError, RuntimeError, ValueError):
                asyncio.get_running_loop().add_signal_handler(number, stop)
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    return asyncio.run(main())


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    console = Console(stderr=True)
    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("{task.fields[tally]}"),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
    )
    task = bar.add_task(printable(title)[:40], total=None, tally="")
    log_at = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES

    def show(progress: Progress) -> None:
        nonlocal log_at
        total = progress.done + progress.pending
        tally = f"{progress.gated} gated, {progress.inconclusive} inconclusive"
        if console.is_terminal:
            bar.update(task, completed=progress.done, total=total, tally=tally)
            bar.start()  # Not sooner: a model's download draws a bar of its own.
        elif time.monotonic() >= log_at:
            say(f"{title}: {progress.done} of {total} done, {tally}")
            log_at = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES

    try:
        yield show
    finally:
        if console.is_terminal:
            bar.stop()
