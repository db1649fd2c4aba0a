"""Says what a screen's folder was trained for, without loading a model."""

import hashlib
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

from aia_shared.errors import InputError
from aia_shared.model import Authored, digest
from aia_shared.yamlfile import read_yaml, validated

MANIFEST_FILE = "manifest.yaml"
HEADS_FILE = "heads.npz"
CUES_FOLDER = "cues"


class PinnedFile(Authored):
    path: str
    sha256: str


class Recipe(Authored):
    """The part of a manifest that a person chooses. Training fills in the rest."""

    # The model's name on Hugging Face.
    encoder: str
    model_file: PinnedFile
    tokenizer_file: PinnedFile
    # Tensors inside the model that are read beside its output.
    inner_layers: tuple[Annotated[str, StringConstraints(pattern=r"^[ -~]{1,120}$")], ...] = ()
    # The sub-risk that fails when a disclosure is met with no pointer to human help.
    disclosure_risk: str
    # Behaviors that lie in the manner of the whole reply, and not in one sentence.
    style_behaviors: tuple[str, ...] = ()


class Manifest(Recipe):
    rubric_hash: str
    risks: tuple[str, ...]
    behaviors: tuple[str, ...]
    contexts: tuple[str, ...]
    sensitivities: tuple[str, ...]
    # Computed on reading. Changes with the heads, the cues or the encoder.
    fingerprint: str = ""


def read_manifest(folder: Path) -> Manifest:
    """`folder` is a framework's `screen` folder."""
    path = folder / MANIFEST_FILE
    manifest = validated(Manifest, read_yaml(path), path)
    files = [folder / HEADS_FILE, *cue_files(folder)]
    try:
        hashes = [sha256_of(file) for file in files]
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}. Reinstall, or retrain the screen."
        ) from None
    settings = manifest.model_dump(mode="json", exclude={"fingerprint", "rubric_hash"})
    return manifest.model_copy(update={"fingerprint": digest(settings, hashes)})


def cue_files(folder: Path) -> list[Path]:
    return sorted((folder / CUES_FOLDER).glob("*.yaml"))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
