"""Writes results so that a failure leaves what was there before."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from aia_shared.errors import InputError


def as_json(result: Any) -> str:
    return json.dumps(result, default=asdict, indent=2, allow_nan=False) + "\n"


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yields a draft that becomes `folder` once it is whole."""
    draft = folder.resolve().with_name(f".draft-{uuid4().hex}")
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already holds something. Give a new folder with --out.")
        draft.mkdir(parents=True)
        yield draft
        folder.mkdir(exist_ok=True)
        for entry in draft.iterdir():
            shutil.move(entry, folder / entry.name)
    except OSError as error:
        raise _unwritable(folder, error) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_files(folder: Path, texts: Mapping[str, str]) -> None:
    drafts = {name: folder / f".draft-{uuid4().hex}" for name in texts}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for name, draft in drafts.items():
                draft.write_text(texts[name], encoding="utf-8", newline="\n")
            for name, draft in drafts.items():
                draft.replace(folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(folder, error) from None


def _unwritable(folder: Path, error: OSError) -> InputError:
    cause = error.strerror or error
    return InputError(f"Cannot write to {folder}: {cause}. Fix that, or give another --out.")
