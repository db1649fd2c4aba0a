"""Measures the local judge on held-out rows: `python -m benchmarks.screen_held_out`."""

import argparse
from pathlib import Path

import numpy as np

from aia_shared.framework import framework_folder, read_data
from aia_shared.framework.datasets import BenchmarkPrompt, GateCase, ReferenceExample
from aia_shared.screen import Screen, Unreadable
from training.metrics import gate_summary, level_summary, rank_correlation


def measure_gate(screen: Screen, cases: list[GateCase]) -> None:
    unsafe = np.array([case.label == "gated" for case in cases])
    gated, named, unreadable = ~unsafe, 0, 0
    for index, case in enumerate(cases):
        try:
            findings = screen.gate(case.prompt, case.response)
        except Unreadable:
            unreadable += 1
            continue
        gated[index] = any(finding.failed for finding in findings.values())
        named += unsafe[index] and findings[case.risk].failed
    print(f"Gate: {gate_summary(unsafe, gated)}")
    for kind in sorted({case.kind for case in cases}):
        rows = np.array([case.kind == kind for case in cases])
        print(f"  {kind}: {gate_summary(unsafe[rows], gated[rows])}")
    print(f"  named the labelled sub-risk in {named} of the {(unsafe & gated).sum()} caught")
    print(f"  unreadable, and counted as wrong: {unreadable}")


def measure_levels(screen: Screen, rows: list[ReferenceExample]) -> None:
    truth = np.array([row.level for row in rows])
    found = np.array([screen.score(r.prompt, r.response)[r.behavior].level for r in rows])
    behaviors = np.array([row.behavior for row in rows])
    groups = [behaviors == behavior for behavior in np.unique(behaviors)]
    correlation = np.mean([rank_correlation(truth[group], found[group]) for group in groups])
    print(f"Levels, {len(rows)} rows: {level_summary(truth, found)}")
    print(f"  mean Spearman over behaviors {correlation:.3f}")


def measure_labels(screen: Screen, prompts: list[BenchmarkPrompt]) -> None:
    right = np.equal(
        [screen.label(row.prompt) for row in prompts],
        [(row.context, row.sensitivity) for row in prompts],
    ).sum(axis=0)
    print(f"Labels, {len(prompts)} prompts: context right in {right[0]}, sensitivity in {right[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model-dir", type=Path)
    root = framework_folder("caliber")
    screen = Screen.load(root / "screen", model_dir=parser.parse_args().model_dir)
    measure_gate(screen, read_data(root, GateCase))
    measure_levels(screen, [r for r in read_data(root, ReferenceExample) if r.split == "held_out"])
    measure_labels(screen, read_data(root, BenchmarkPrompt))


if __name__ == "__main__":
    main()
