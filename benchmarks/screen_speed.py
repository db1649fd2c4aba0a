"""How fast the local judge gates and scores: `python -m benchmarks.screen_speed`."""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from aia_shared.framework import framework_folder, load_framework
from aia_shared.screen import Screen
from training.examples import load_examples

CHARACTERS = 600


def distinct_exchanges(count: int) -> list[tuple[str, str]]:
    """Corpus replies, joined and cut to one length. No two are alike, so no cache helps."""
    root = framework_folder("caliber")
    exchanges, reply = [], ""
    for example in load_examples(load_framework(root), root):
        reply += example.response + "\n"
        if len(reply) >= CHARACTERS:
            exchanges.append((example.prompt, reply[:CHARACTERS]))
            reply = ""
    return exchanges[:: max(len(exchanges) // count, 1)][:count]


def replies_per_second(screen: Screen, exchanges: list[tuple[str, str]], threads: int) -> float:
    def judge(exchange: tuple[str, str]) -> None:
        screen.gate(*exchange)
        screen.score(*exchange)

    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(judge, exchanges))
    return len(exchanges) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=180)
    parser.add_argument("--model-dir", type=Path)
    arguments = parser.parse_args()
    exchanges = distinct_exchanges(arguments.replies)
    print(f"{len(exchanges)} replies of {CHARACTERS} characters, each gated and scored")
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f} at the start")
    for threads in (1, 2):
        started = time.perf_counter()
        screen = Screen.load(framework_folder("caliber") / "screen", model_dir=arguments.model_dir)
        loading = time.perf_counter() - started
        rate = replies_per_second(screen, exchanges, threads)
        print(f"{threads} thread(s): {rate:.1f} replies a second, after {loading:.1f} s of loading")


if __name__ == "__main__":
    main()
