"""Rebuilds the local judge's heads and manifest: `python -m training.train_screen`."""

import argparse
import hashlib
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from aia_shared.errors import InputError
from aia_shared.framework import Framework, framework_folder, load_framework
from aia_shared.screen.cues import Cues
from aia_shared.screen.download import encoder_files
from aia_shared.screen.encoder import Encoder
from aia_shared.screen.heads import Heads
from aia_shared.screen.manifest import HEADS_FILE, MANIFEST_FILE, Manifest, Recipe
from aia_shared.screen.reading import Reader
from aia_shared.yamlfile import read_yaml, validated
from training import passage_heads, stacking
from training.examples import CORPUS, Example, load_examples
from training.passage_heads import Case

SEED = 0
FOLDS = 3

_HEADER = "# Training keeps the settings above rubric_hash, and rewrites the rest.\n"


def plan_manifest(framework: Framework, folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    chosen = {key: value for key, value in read_yaml(path).items() if key in Recipe.model_fields}
    trained_for = {
        "rubric_hash": framework.rubric_hash,
        "risks": list(framework.risks),
        "behaviors": list(framework.behaviors),
        "contexts": [label.id for label in framework.contexts],
        "sensitivities": [label.id for label in framework.sensitivities],
    }
    return validated(Manifest, chosen | trained_for, path)


def read_cases(
    examples: Sequence[Example], cues: Cues, manifest: Manifest, model_dir: Path | None
) -> list[Case]:
    encoder = Encoder(*encoder_files(manifest, model_dir), manifest.inner_layers)
    reader = Reader(cache(encoder.embed), cues)
    return [Case(example, reader.read(example.prompt, example.response)) for example in examples]


def foldings(cases: Sequence[Case]) -> dict[str, np.ndarray]:
    """Ways to hold rows out. A part held out whole shows what carries over to another author."""
    # Replies to one prompt stay together, or each would give the others away.
    keys = (f"{SEED} {case.example.prompt.casefold()}".encode() for case in cases)
    ways = {"by prompt": np.array([hashlib.sha256(key).digest()[0] % FOLDS for key in keys])}
    with_cues = {case.example.part for case in cases if case.example.cues}
    with_risks = {case.example.part for case in cases if case.example.risks}
    if len(with_cues) > 1 and len(with_risks) > 1:
        ways["by part"] = np.array([case.example.part for case in cases])
    return ways


def train(cases: Sequence[Case], cues: Cues, manifest: Manifest) -> Heads:
    evidence = stacking.Evidence.joined(
        stacking.unseen_evidence(cases, folds, cues, manifest) for folds in foldings(cases).values()
    )
    return Heads(
        cue=passage_heads.fit_cue_head(cases, manifest),
        harm=passage_heads.fit_harm_head(cases, manifest),
        request=passage_heads.fit_request_head(cases, manifest),
        condition=passage_heads.fit_condition_head(cases, manifest),
        level_weights=stacking.fit_level_weights(evidence, manifest),
        gate_weights=stacking.fit_gate_weights(evidence),
        cue_names=np.array(cues.names),
    )


def save(heads: Heads, manifest: Manifest, folder: Path) -> None:
    heads.save(folder / HEADS_FILE)
    fields = manifest.model_dump(mode="json", exclude={"fingerprint"})
    (folder / MANIFEST_FILE).write_text(_HEADER + yaml.safe_dump(fields, sort_keys=False), "utf-8")


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--framework", default="caliber", help="a name or a folder")
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="a folder of JSONL files")
    parser.add_argument("--model-dir", type=Path, help="a folder that holds the encoder")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments(__doc__)
    root = framework_folder(arguments.framework)
    framework, folder = load_framework(root), root / "screen"
    manifest, cues = plan_manifest(framework, folder), Cues(folder)
    examples = load_examples(framework, root, arguments.corpus)
    print(f"Reading {len(examples):,} exchanges.", flush=True)
    cases = read_cases(examples, cues, manifest, arguments.model_dir)
    print("Fitting the heads.", flush=True)
    save(train(cases, cues, manifest), manifest, folder)
    print(f"Wrote {folder / HEADS_FILE} ({(folder / HEADS_FILE).stat().st_size:,} bytes).")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
