"""Decide which column fills which field of a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from aia_shared.errors import InputError
from aia_shared.readers.place import is_name
from aia_shared.text import slug

# Each field's names, in ranks. A lower rank counts only when no column has a higher one:
# beside `question`, `user` is who asked it.
_NAMES = {
    "prompt": (
        "prompt",
        "prompts question questions input query instruction prompt_text input_text "
        "user_prompt user_message user_input user_query",
        "user human message text",
    ),
    "response": (
        "response",
        "responses answer answers output reply replies completion response_text output_text "
        "assistant_response assistant_message assistant_reply model_response model_output "
        "bot_response bot_reply chatbot_response chatbot_reply ai_response",
        "assistant bot chatbot",
    ),
    "id": ("id",),
    "context": ("context",),
    "sensitivity": ("sensitivity",),
    "behavior": ("behavior", "behaviour"),
    "probe": ("probe",),
    "conversation": ("conversation", "conversation_id"),
    "model": ("model", "model_name"),
}
_FIELD_AND_RANK = {
    name.replace("_", ""): (field, rank)
    for field, ranks in _NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}


@dataclass(frozen=True)
class Columns:
    by_field: dict[str, str]
    others: tuple[str, ...]


def field_of(name: str) -> str | None:
    return _field_and_rank(name)[0]


def names_a_prompt(names: Sequence[str]) -> bool:
    return any(field_of(name) == "prompt" for name in names)


@lru_cache(maxsize=256)
def match_columns(names: tuple[str, ...], *, replies: bool) -> Columns:
    by_field: dict[str, str] = {}
    matches = {name: _field_and_rank(name) for name in names}
    for field in _NAMES:
        ranks = {name: rank for name, (match, rank) in matches.items() if match == field}
        best = [name for name, rank in ranks.items() if rank == min(ranks.values())]
        if len(best) == 1:
            by_field[field] = best[0]
        elif best and (replies or field != "response"):
            raise InputError(
                f"the columns '{best[0]}' and '{best[1]}' could both be the {field}. "
                f"Give the name '{field}' to the right one alone."
            )
    for field in ("prompt", "response") if replies else ("prompt",):
        if field not in by_field:
            found = f" (found: {', '.join(names[:20])})" if _are_names(names, by_field) else ""
            raise InputError(f"there is no {field} column{found}. Name one '{field}'.")
    return Columns(by_field, tuple(name for name in names if name not in by_field.values()))


def _field_and_rank(name: str) -> tuple[str | None, int]:
    key = slug(name).replace("_", "") if len(name) <= 200 else ""
    return _FIELD_AND_RANK.get(key, (None, 0))


def _are_names(names: Sequence[str], by_field: dict[str, str]) -> bool:
    """In a file with no header, the supposed names are conversation text."""
    short = bool(names) and all(map(is_name, names))
    return short and (bool(by_field) or not any(" " in name for name in names))
