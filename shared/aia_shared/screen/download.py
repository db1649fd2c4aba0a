"""Finds the encoder's files in a folder, in the cache or on Hugging Face, and checks them."""

import os
import shutil
import sys
from pathlib import Path, PurePosixPath

from aia_shared.errors import InputError
from aia_shared.screen.manifest import PinnedFile, Recipe, read_manifest, sha256_of

_SETTING = "AIA_MODEL_DIR or --model-dir"


def encoder_files(recipe: Recipe, model_dir: Path | None) -> tuple[Path, Path]:
    """The model and its tokenizer. May block on a download, the first time only."""

    def find(file: PinnedFile) -> Path:
        if model_dir is not None:
            return _from_folder(recipe.encoder, file, model_dir)
        return _from_hub(recipe.encoder, file)

    return find(recipe.model_file), find(recipe.tokenizer_file)


def fetch_encoder(folder: Path, destination: Path) -> None:
    """Fill `destination`, so that it can serve as `model_dir` on a machine with no network."""
    manifest = read_manifest(folder)
    for file in (manifest.model_file, manifest.tokenizer_file):
        source, target = _from_hub(manifest.encoder, file), destination / file.path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        except OSError as error:
            raise InputError(f"Cannot write {target}: {error.strerror or error}.") from None


def _from_folder(name: str, file: PinnedFile, model_dir: Path) -> Path:
    # Someone who saves the two files from a browser will not rebuild the subfolders.
    places = (model_dir / file.path, model_dir / PurePosixPath(file.path).name)
    try:
        path = next((place for place in places if place.is_file()), None)
        if path is not None and sha256_of(path) == file.sha256:
            return path
    except OSError as error:
        raise InputError(f"Cannot read {_SETTING} {model_dir}: {error.strerror}.") from None
    if path is None:
        raise InputError(f"{_SETTING} {model_dir} has no {file.path}. Copy it there from {name}.")
    raise InputError(
        f"{path} in {_SETTING} is not the file that the local judge was trained with. "
        f"Replace it with {file.path} of {name} (sha256 {file.sha256})."
    )


def _from_hub(name: str, file: PinnedFile) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    remedy = f"Or put {name} in a folder and name it with {_SETTING}."
    try:
        cached = try_to_load_from_cache(name, file.path)
        if isinstance(cached, str) and sha256_of(Path(cached)) == file.sha256:
            return Path(cached)
        print(f"Downloading {file.path} of {name} for the local judge (once).", file=sys.stderr)
        # The model is public, so the user's token stays at home. A damaged copy is replaced.
        damaged = isinstance(cached, str)
        path = Path(hf_hub_download(name, file.path, token=False, force_download=damaged))
    except Exception as error:  # The hub raises its own errors, its HTTP client's and the OS's.
        cause = error.__cause__ or error
        detail = str(cause).partition("\n")[0][:200] or type(cause).__name__
        raise InputError(
            f"Cannot download the local judge's model, {name}, from Hugging Face: {detail}\n"
            f"Check the network and try again. {remedy}"
        ) from None
    if sha256_of(path) != file.sha256:
        raise InputError(
            f"The downloaded {file.path} of {name} is not the file that the local judge was "
            f"trained with (sha256 {file.sha256}). Try again. {remedy}"
        )
    return path
