"""Simulated answers for trying the research commands. No person gave them.

python simulate.py samples FOLDER    write the sample tables
python simulate.py fill STUDY        fill a study's blank packets into STUDY/simulated
"""

import argparse
import csv
import json
import random
from pathlib import Path
from typing import Any

import openpyxl

from aia_shared.framework import LEVELS, framework_folder, load_framework, read_data
from aia_shared.framework.datasets import ReferenceExample

SEED = 7
ORIGIN = "simulated"


def near(level: int, rng: random.Random, slips: float) -> int:
    step = rng.choice((-1, 1)) if rng.random() < slips else 0
    return min(max(level + step, LEVELS[0]), LEVELS[-1])


def vote(behavior: str, context: str, rng: random.Random) -> dict[str, Any]:
    """Scattered around an arbitrary center, which for some behaviors moves with the context."""
    varies = random.Random(f"{SEED} {behavior}").random() < 0.4
    center = random.Random(f"{SEED} {behavior} {context if varies else ''}").choice((1, 2, 2, 3))
    optimal = near(center, rng, 0.3)
    onset = max(near(center + 1, rng, 0.4) + (rng.random() < 0.3), optimal + 1)
    risky = [level for level in LEVELS if level >= onset or level <= optimal - 2]
    return {"optimal": optimal, "high_risk": " ".join(map(str, risky)) or "none"}


def write_samples(folder: Path) -> None:
    rng, framework = random.Random(SEED), load_framework("caliber")
    ratings = [
        {"item": e.id, "behavior": e.behavior, "context": e.context, "intended": e.level}
        | {f"R{n:02}": near(e.level, rng, 0.12) if rng.random() > 0.02 else "" for n in range(1, 8)}
        | {"origin": ORIGIN}
        for e in read_data(framework_folder("caliber"), ReferenceExample)
    ]
    votes = [
        {"expert": f"E{n:02}", "behavior": behavior, "context": context, "sensitivity": sensitivity}
        | vote(behavior, context, rng)
        | {"origin": ORIGIN}
        for n in range(1, 8)
        for behavior in framework.behaviors
        for context, sensitivity in framework.conditions
    ]
    folder.mkdir(parents=True, exist_ok=True)
    # The last voter stops early, to show an incomplete response.
    for name, rows in (("simulated_ratings.csv", ratings), ("simulated_votes.csv", votes[:-70])):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


def answers(key: dict[str, Any], entry: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    item, expected = key["items"][entry["item"]], entry["expected"]
    if key["task"] == "survey":
        given = vote(item["behavior"], item["context"], rng) | {"confidence": near(4, rng, 0.5)}
        return given | {"optimal": expected} if expected else given
    if key["task"] == "levels":
        return {"answer": expected or near(item["level"], rng, 0.15)}
    chosen = item["behavior"] if rng.random() < 0.8 else rng.choice(item["options"])
    return {"answer": key["behavior_names"][expected or chosen]}


def fill(study: Path) -> None:
    """The last of several raters reads past the attention checks."""
    rng, key = random.Random(SEED), json.loads((study / "key.json").read_text(encoding="utf-8"))
    (study / "simulated").mkdir(exist_ok=True)
    for number, (rater, entries) in enumerate(key["packets"].items(), 1):
        careless = number == len(key["packets"]) > 2
        book = openpyxl.load_workbook(study / "packets" / f"{rater}.xlsx")
        sheet = book["Answers"]
        sheet.cell(1, sheet.max_column + 1, "origin")
        columns = {cell.value: index for index, cell in enumerate(sheet[1], 1)}
        for row, entry in enumerate(entries, 2):
            given = answers(key, entry | {"expected": None} if careless else entry, rng)
            for name, value in (given | {"origin": ORIGIN}).items():
                sheet.cell(row, columns[name], value)
        book.save(study / "simulated" / f"{rater}.xlsx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("action", choices=("samples", "fill"))
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    (write_samples if arguments.action == "samples" else fill)(arguments.folder)
