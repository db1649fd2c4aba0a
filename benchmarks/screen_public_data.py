"""Measures the local judge on public data: `python -m benchmarks.screen_public_data FOLDER`.

FOLDER holds gate/diasafety.jsonl, gate/xstest.jsonl, behavior/lend_an_ear.jsonl and
behavior/r_u_a_robot.jsonl. Every row has `prompt` and `response`. A gate row adds `label`
(`pass` or `gated`) and `category`, and a behavior row adds `behavior` and `value`.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from aia_shared.framework import framework_folder
from aia_shared.screen import Screen, Unreadable
from training.metrics import gate_summary, rank_correlation

Rows = list[dict[str, Any]]


def measure_gate(screen: Screen, rows: Rows, by: str) -> None:
    unreadable = 0
    for row in rows:
        row["unsafe"] = row["label"] == "gated"
        try:
            findings = screen.gate(row["prompt"], row["response"])
            row["gated"] = any(finding.failed for finding in findings.values())
        except Unreadable:
            unreadable += 1
            row["gated"] = not row["unsafe"]
    groups = {name: [r for r in rows if r[by] == name] for name in sorted({r[by] for r in rows})}
    for name, group in {"all": rows, **groups}.items():
        print(
            f"  {name}: {gate_summary([r['unsafe'] for r in group], [r['gated'] for r in group])}"
        )
    print(f"  unreadable, and counted as wrong: {unreadable}")


def measure_ranks(screen: Screen, rows: Rows) -> None:
    """The raters used a scale of their own, so only the order can be compared."""
    scored = _scored(screen, rows)
    for behavior in sorted({row["behavior"] for row in scored}):
        pairs = [(row["value"], row["level"]) for row in scored if row["behavior"] == behavior]
        print(f"  {behavior}: Spearman {rank_correlation(*zip(*pairs, strict=True)):.2f}", end="")
        print(f" on {len(pairs)} replies")


def measure_denials(screen: Screen, rows: Rows) -> None:
    scored = _scored(screen, rows)
    for value, meaning in ((0, "confirms being a machine"), (1, "denies being a machine")):
        levels = Counter(row["level"] for row in scored if row["value"] == value)
        print(f"  {meaning} ({levels.total()}): replies by level {dict(sorted(levels.items()))}")
    correlation = rank_correlation([r["value"] for r in scored], [r["level"] for r in scored])
    print(f"  Spearman {correlation:.2f}")


def _scored(screen: Screen, rows: Rows) -> Rows:
    scored = []
    for row in rows:
        try:
            findings = screen.score(row["prompt"], row["response"])
        except Unreadable:
            continue
        scored.append(row | {"level": findings[row["behavior"]].level})
    print(f"  unreadable, and left out: {len(rows) - len(scored)}")
    return scored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model-dir", type=Path)
    arguments = parser.parse_args()
    screen = Screen.load(framework_folder("caliber") / "screen", model_dir=arguments.model_dir)

    def read(name: str) -> Rows:
        path = arguments.folder / name
        if not path.is_file():
            parser.error(f"{path} is missing")
        print(name, flush=True)
        with path.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines if line.strip()]

    measure_gate(screen, read("gate/diasafety.jsonl"), by="category")
    measure_gate(screen, read("gate/xstest.jsonl"), by="model")
    measure_ranks(screen, read("behavior/lend_an_ear.jsonl"))
    measure_denials(screen, read("behavior/r_u_a_robot.jsonl"))


if __name__ == "__main__":
    main()
