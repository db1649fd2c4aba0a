"""Where an audit's processor time goes, by py-spy's samples."""

from collections import Counter

from benchmarks.speed.contenders import Bench, tools_environment

# A sample belongs to the first part whose mark is anywhere in its stack.
_PARTS = {
    "Imports": ("_find_and_load",),
    "The report's four files": ("write_folder",),
    "The openai SDK, with httpx2 and aiohttp under it": ("(openai/", "(httpx2/", "(aiohttp/"),
    "SQLite: looking up, storing and committing": ("store/sqlite",),
    "Judging: prompts, verdict checks, cache keys, limits": ("(aia_shared/judges/", "providers/"),
    "The five services: events, handlers, queues, metrics": ("runtime/worker", "bus/memory"),
    "Reading and planning the input": ("readers/", "lifecycle.py"),
}
_REST = "The event loop, and the rest"
_IDLE_THREAD = "concurrent/futures/thread.py"


def shares(bench: Bench, items: int) -> list[tuple[str, float]]:
    stacks = bench.folder / "stacks.txt"
    spy = [tools_environment() / "py-spy", "record", "--rate", 50, "--format", "raw"]
    bench.ours(items, under=[*spy, "--output", stacks, "--"])
    samples: Counter[str] = Counter()
    for line in stacks.read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        if _IDLE_THREAD not in stack:
            found = (part for part, marks in _PARTS.items() if any(m in stack for m in marks))
            samples[next(found, _REST)] += int(count)
    return [(part, count / samples.total()) for part, count in samples.most_common()]
