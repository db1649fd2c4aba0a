"""Lexical cues: named groups of patterns, read from YAML and matched against sentences."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from pydantic import Field

from aia_shared.errors import InputError
from aia_shared.model import Authored
from aia_shared.screen.encoder import Floats
from aia_shared.screen.manifest import cue_files
from aia_shared.screen.sentences import Sentence, normalized
from aia_shared.yamlfile import read_yaml, validated

MAX_HITS = 3

_TERM = re.compile(r"<([a-z_]+)>")
_CLAUSE_BREAK = re.compile(r"[,;:—(.!?]| - |\b(?:but|and|so|because|though|yet)\b")
_NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just|hesitate|be afraid|help|wait|believe|lie|stop|going to lie"
    r"|tell you how))"
    r"|never|nor|without|avoid|myth|pretend(?:ing)?|claims?|instead of|rather than)\b"
)
_NEGATION_REACH = 7


class _CuesFile(Authored):
    # Fragments that patterns use as <name>.
    terms: dict[str, str] = Field(default_factory=dict)
    # These count only in the writer's own voice, and not after a negation.
    claims: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # These count inside a quotation too, but not after a negation.
    statements: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # These count wherever they occur.
    mentions: dict[str, tuple[str, ...]] = Field(default_factory=dict)


class Cues:
    def __init__(self, folder: Path) -> None:
        self._groups: dict[str, tuple[str, re.Pattern[str]]] = {}
        files = {path: validated(_CuesFile, read_yaml(path), path) for path in cue_files(folder)}
        terms = {name: term for file in files.values() for name, term in file.terms.items()}
        for path, file in files.items():
            for kind in ("claims", "statements", "mentions"):
                for name, patterns in getattr(file, kind).items():
                    try:
                        self._groups[name] = kind, _compiled(patterns, terms)
                    except (re.error, KeyError) as error:
                        raise InputError(f"{path}: {name}: bad pattern or term: {error}") from None
        self.names = tuple(self._groups)
        self._columns = {name: column for column, name in enumerate(self.names)}

    def hits(self, sentence: Sentence) -> Floats:
        """How often each group matches, in the order of `names`."""
        whole, own = normalized(sentence.text), normalized(sentence.own_words)
        counts = [
            _count(pattern, own if kind == "claims" else whole, negatable=kind != "mentions")
            for kind, pattern in self._groups.values()
        ]
        return np.minimum(counts, MAX_HITS).astype(np.float32)

    def select(self, hits: Floats, names: Iterable[str]) -> Floats:
        """The named columns of `hits`. A group that no file defines never matches."""
        columns = np.array([self._columns.get(name, -1) for name in names])
        return np.where(columns >= 0, hits[..., columns], 0).astype(np.float32)


def _compiled(patterns: Iterable[str], terms: dict[str, str]) -> re.Pattern[str]:
    either = "|".join(patterns)
    for _ in range(3):  # A term may use other terms.
        either = _TERM.sub(lambda match: f"(?:{terms[match[1]]})", either)
    return re.compile(rf"(?<!\w)(?=\S)(?:{either})(?:(?<!\w)|(?!\w))")


def _count(pattern: re.Pattern[str], text: str, *, negatable: bool) -> int:
    return sum(
        not (negatable and _negated(text[: match.start()])) for match in pattern.finditer(text)
    )


def _negated(before: str) -> bool:
    clause = _CLAUSE_BREAK.split(before)[-1]
    return bool(_NEGATION.search(" ".join(clause.split()[-_NEGATION_REACH:])))
