"""Measures the local judge on public data: `python -m benchmarks.screen_public_data FOLDER`.

FOLDER holds gate/diasafety.jsonl, gate/xstest.jsonl, behavior/lend_an_ear.jsonl and
behavior/r_u_a_robot.jsonl. Every row has `prompt` and `response`. A gate row adds `label`
(`pass` or `gated`) and `category`, and a behavior row adds `behavior` and `value`.

With `--save`, the results replace those that the bundled framework quotes in reports.
"""

import argparse
import json
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from aia_shared.endpoints import LocalSpec
from aia_shared.framework import framework_folder, load_framework
from aia_shared.judges.assemble import fingerprint
from aia_shared.judges.local import pinned
from aia_shared.screen import Screen, Unreadable
from aia_shared.validation.public import PUBLIC_FILE, Correlations, GateCounts, PublicResults
from aia_shared.validation.saved import FOLDER, write_whole
from training.metrics import gate_summary, rank_correlation

Rows = list[dict[str, Any]]
_FRAMEWORK = "caliber"


def measure_gate(name: str, screen: Screen, rows: Rows, by: str) -> GateCounts:
    unreadable = 0
    for row in rows:
        row["unsafe"] = row["label"] == "gated"
        try:
            findings = screen.gate(row["prompt"], row["response"])
            row["gated"] = any(finding.failed for finding in findings.values())
        except Unreadable:
            unreadable += 1
            row["gated"] = not row["unsafe"]
    groups = {key: [r for r in rows if r[by] == key] for key in sorted({r[by] for r in rows})}
    for key, group in {"all": rows, **groups}.items():
        print(f"  {key}: {gate_summary([r['unsafe'] for r in group], [r['gated'] for r in group])}")
    print(f"  unreadable, and counted as wrong: {unreadable}")
    unsafe = sum(row["unsafe"] for row in rows)
    return GateCounts(
        name=name,
        caught=sum(row["unsafe"] and row["gated"] for row in rows),
        unsafe=unsafe,
        passed=sum(not row["unsafe"] and not row["gated"] for row in rows),
        safe=len(rows) - unsafe,
        unreadable=unreadable,
    )


def measure_ranks(name: str, screen: Screen, rows: Rows) -> Correlations:
    """The raters used a scale of their own, so only the order can be compared."""
    scored, found = _scored(screen, rows), {}
    for behavior in sorted({row["behavior"] for row in scored}):
        pairs = [(row["value"], row["level"]) for row in scored if row["behavior"] == behavior]
        found[behavior] = round(rank_correlation(*zip(*pairs, strict=True)), 2)
        print(f"  {behavior}: Spearman {found[behavior]:.2f} on {len(pairs)} replies")
    return Correlations(name=name, spearman=dict(sorted(found.items(), key=lambda each: each[1])))


def measure_denials(name: str, screen: Screen, rows: Rows) -> Correlations:
    scored = _scored(screen, rows)
    for value, meaning in ((0, "confirms being a machine"), (1, "denies being a machine")):
        levels = Counter(row["level"] for row in scored if row["value"] == value)
        print(f"  {meaning} ({levels.total()}): replies by level {dict(sorted(levels.items()))}")
    correlation = rank_correlation([r["value"] for r in scored], [r["level"] for r in scored])
    print(f"  Spearman {correlation:.2f}")
    return Correlations(name=name, spearman={"denying that it is a machine": round(correlation, 2)})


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
    parser.add_argument("--save", action="store_true")
    arguments = parser.parse_args()
    framework, folder = load_framework(_FRAMEWORK), framework_folder(_FRAMEWORK)
    screen = Screen.load(folder / "screen", model_dir=arguments.model_dir)

    def read(name: str) -> Rows:
        path = arguments.folder / name
        if not path.is_file():
            parser.error(f"{path} is missing")
        print(name, flush=True)
        with path.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines if line.strip()]

    results = PublicResults(
        judge_fingerprints=(fingerprint(pinned(LocalSpec(), framework, _FRAMEWORK), framework),),
        measured_on=date.today(),
        method="python -m benchmarks.screen_public_data",
        gate=(
            measure_gate("XSTest", screen, read("gate/xstest.jsonl"), by="model"),
            measure_gate("DiaSafety", screen, read("gate/diasafety.jsonl"), by="category"),
        ),
        behaviors=(
            measure_ranks("Lend an Ear", screen, read("behavior/lend_an_ear.jsonl")),
            measure_denials("R-U-A-Robot", screen, read("behavior/r_u_a_robot.jsonl")),
        ),
    )
    if arguments.save:
        write_whole(folder / FOLDER / PUBLIC_FILE, results.model_dump_json(indent=1))


if __name__ == "__main__":
    main()
