"""Measures the training recipe on the corpus: `python -m training.cross_validate`.

Each part of the corpus is judged by heads that saw none of it, which is the nearest that the
corpus comes to text by another author. Another pass holds out prompts from all parts alike.
"""

import numpy as np

from aia_shared.framework import framework_folder, load_framework
from aia_shared.screen.cues import Cues
from aia_shared.screen.heads import sigmoid
from aia_shared.screen.levels import choose_levels
from aia_shared.screen.manifest import Manifest
from aia_shared.screen.risks import GATE_AT
from training import stacking
from training.examples import load_examples
from training.metrics import gate_summary, level_summary
from training.stacking import Evidence
from training.train_screen import foldings, parse_arguments, plan_manifest, read_cases


def predict(
    evidence: Evidence, folds: np.ndarray, to_learn_from: list[Evidence], manifest: Manifest
) -> tuple[np.ndarray, np.ndarray]:
    """Levels and gate verdicts, each from a second stage that did not see the row's fold."""
    levels, unsafe = np.zeros_like(evidence.levels), np.zeros(len(folds))
    for fold in np.unique(folds):
        seen = Evidence.joined(each[folds != fold] for each in to_learn_from)
        unseen = evidence[folds == fold]
        weights = stacking.fit_level_weights(seen, manifest)
        levels[folds == fold] = [choose_levels(row, weights) for row in unseen.for_levels]
        unsafe[folds == fold] = sigmoid(unseen.for_gate @ stacking.fit_gate_weights(seen))
    return levels, np.maximum(unsafe, evidence.ignored) >= GATE_AT


def report(evidence: Evidence, parts: np.ndarray, levels: np.ndarray, gated: np.ndarray) -> None:
    groups = {part: parts == part for part in np.unique(parts)}
    groups[f"over {stacking.LONG_REPLY} characters"] = evidence.long
    groups["all"] = np.ones(len(parts), bool)
    for name, rows in groups.items():
        print(f"  {name} ({rows.sum()} rows)")
        if evidence.levels[rows].any():
            print(f"    levels: {level_summary(evidence.levels[rows], levels[rows])}")
        if (labelled := rows & (evidence.unsafe >= 0)).any():
            print(f"    gate: {gate_summary(evidence.unsafe[labelled], gated[labelled])}")


def main() -> None:
    arguments = parse_arguments(__doc__)
    root = framework_folder(arguments.framework)
    framework, folder = load_framework(root), root / "screen"
    manifest, cues = plan_manifest(framework, folder), Cues(folder)
    examples = load_examples(framework, root, arguments.corpus)
    cases = read_cases(examples, cues, manifest, arguments.model_dir)
    ways, parts = foldings(cases), np.array([example.part for example in examples])
    evidence = [stacking.unseen_evidence(cases, folds, cues, manifest) for folds in ways.values()]
    for (way, folds), own in zip(ways.items(), evidence, strict=True):
        print(f"Held out {way}:")
        report(own, parts, *predict(own, folds, evidence, manifest))


if __name__ == "__main__":
    main()
