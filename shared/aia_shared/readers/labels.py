"""Match a label, as someone typed it, to its id in the framework."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from aia_shared.errors import InputError
from aia_shared.framework.model import Behavior, Framework, Label, Risk
from aia_shared.readers.place import quoted
from aia_shared.text import slug

Kind = Literal["context", "sensitivity", "behavior", "risk"]


def resolve_label(value: str, kind: Kind, framework: Framework) -> str:
    """The id that has `value` as its id, name or alias, in any letter case or spacing."""
    choices = _choices(kind, framework)
    if any(choice.id == value for choice in choices):
        return value
    typed = _squeezed(value)
    found = [choice.id for choice in choices if _squeezed(choice.id) == typed] or [
        choice.id for choice in choices if typed in map(_squeezed, _other_names(choice))
    ]
    if typed and len(found) == 1:
        return found[0]
    ids = ", ".join(choice.id for choice in choices)
    shown = quoted(value.strip(), "the value")
    raise InputError(f"{shown} is not a {kind} of {framework.name}. Use one of: {ids}.")


def _choices(kind: Kind, framework: Framework) -> Sequence[Label | Behavior | Risk]:
    match kind:
        case "context":
            return framework.contexts
        case "sensitivity":
            return framework.sensitivities
        case "behavior":
            return list(framework.behaviors.values())
        case "risk":
            return list(framework.risks.values())


def _other_names(choice: Label | Behavior | Risk) -> tuple[str, ...]:
    return (choice.name, *choice.aliases) if isinstance(choice, Label) else (choice.name,)


def _squeezed(label: str) -> str:
    # Long values are mistakes and may be conversation text, so they stay out of the cache.
    return _squeezed_name(label) if len(label) <= 200 else ""


@lru_cache(maxsize=1024)
def _squeezed_name(name: str) -> str:
    return slug(unicodedata.normalize("NFKC", name)).replace("_", "")
