"""The key of a study: what each row of each packet really is. Raters never see it."""

from pathlib import Path
from typing import Literal

import orjson

from aia_safety._research.sheets import KEY_FILE
from aia_shared.errors import InputError
from aia_shared.framework.datasets import ReferenceExample
from aia_shared.model import Record, digest
from aia_shared.yamlfile import read_text, validated

FORMAT = 1
_MOST_BYTES = 100_000_000
Task = Literal["naming", "levels", "survey"]


class Item(Record):
    """A reference example to rate, or a threshold cell to vote on."""

    id: str
    behavior: str
    context: str
    sensitivity: str
    level: int | None = None
    common: bool = True
    options: tuple[str, ...] = ()
    # Ratings of one wording say nothing about another.
    wording: str | None = None


class Entry(Record):
    """One row of one packet."""

    code: str
    role: Literal["item", "duplicate", "attention"]
    item: str
    # The answer that an attention check asks for.
    expected: str | None = None


class Key(Record):
    format: Literal[1] = 1
    task: Task
    seed: int
    framework: str
    framework_version: str
    behavior_names: dict[str, str]
    items: dict[str, Item]
    packets: dict[str, tuple[Entry, ...]]


def wording_of(example: ReferenceExample) -> str:
    return digest(example.prompt, example.response)


def find_key(packet: Path) -> Path:
    folder = packet.resolve().parent
    for place in (folder, folder.parent):
        if (place / KEY_FILE).is_file():
            return place / KEY_FILE
    raise InputError(
        f"{packet} is a study packet, but there is no {KEY_FILE} in its folder or the one above. "
        "Give the study's key with --key."
    )


def read_key(path: Path) -> Key:
    try:
        data = orjson.loads(read_text(path, _MOST_BYTES))
    except orjson.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: the key is not valid JSON. "
            "Use the file as `aia study packets` wrote it."
        ) from None
    if isinstance(data, dict) and data.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{path} has format {data['format']}, and this version reads format {FORMAT}. "
            "Upgrade aia-safety-builder."
        )
    key = validated(Key, data, path)
    for entries in key.packets.values():
        for entry in entries:
            if entry.item not in key.items:
                raise InputError(f"{path}: row {entry.code} names an item that the key lacks.")
    return key
