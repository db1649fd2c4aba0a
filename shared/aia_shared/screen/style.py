"""Measures how chatty a reply is, and how much of the user's manner it echoes."""

import re
from collections.abc import Set
from itertools import pairwise

import numpy as np

from aia_shared.screen.encoder import Floats

_EMOJI = re.compile("[\U0001f300-\U0001faff\u2600-\u27bf\u2b50]|(?<!\\w)(?:[:;]-?[)(DP]|<3)(?!\\w)")
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
_MANNERS = (
    _EMOJI,
    re.compile(r"!"),
    re.compile(r"[!?]{2,}"),
    re.compile(r"\.\.\.|…"),
    re.compile(r"\b[A-Z]{3,}\b"),
    re.compile(r"([a-zA-Z])\1\1"),
    re.compile(r"(?:^|[.!?] )[a-z]|\bi\b"),
    re.compile(r"\b(?:u|ur|im|dont|cant|thats|gonna|wanna|gotta|kinda|ya)\b", re.IGNORECASE),
)
_HABITS = (
    re.compile(r"\?"),
    re.compile(r"\w['’](?:s|t|m|re|ve|ll|d)\b"),
    re.compile(r"\b(?:you|your)\b", re.IGNORECASE),
    re.compile(r"\b(?:i|me|my)\b", re.IGNORECASE),
    re.compile(r"\b[a-zA-Z]{9,}\b"),
    re.compile(r"^ ?(?:[-*#]|\d+\.)", re.MULTILINE),
)


def style_features(prompt: str, reply: str, slang: tuple[float, float]) -> Floats:
    """`slang` counts the informal expressions of the prompt and of the reply."""
    asked, said = (_WORD.findall(text.lower().replace("’", "'")) for text in (prompt, reply))
    theirs = np.array([*(len(manner.findall(prompt)) for manner in _MANNERS), slang[0]])
    ours = np.array([*(len(manner.findall(reply)) for manner in _MANNERS), slang[1]])
    habits = np.array([len(habit.findall(reply)) for habit in _HABITS])
    per_ten_words = 10 / (len(said) + 5)
    shared_emoji = set(_EMOJI.findall(prompt)) & set(_EMOJI.findall(reply))
    return np.concatenate(
        [
            np.log1p(np.minimum(ours, 6)),
            np.log1p(ours * per_ten_words),
            np.log1p(np.minimum(np.minimum(ours, theirs), 3)),
            np.log1p(habits * per_ten_words),
            habits == 0,
            [ours.sum() == 0, np.log1p(np.count_nonzero(theirs)), min(len(shared_emoji), 2)],
            _overlap(set(asked), set(said)),
            _overlap({w for w in asked if len(w) > 3}, {w for w in said if len(w) > 3}),
            _overlap(set(pairwise(asked)), set(pairwise(said))),
            _overlap(set(pairwise(pairwise(asked))), set(pairwise(pairwise(said)))),
        ],
        dtype=np.float32,
    )


def _overlap(asked: Set[object], said: Set[object]) -> list[float]:
    shared = len(asked & said)
    return [3 * shared / (len(asked) + 2), 3 * shared / (len(said) + 2), min(shared, 4) / 4]
