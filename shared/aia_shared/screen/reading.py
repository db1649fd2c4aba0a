"""Reads an exchange into the raw material of every head: vectors, words and cue matches."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from aia_shared.screen.cues import Cues
from aia_shared.screen.encoder import Floats
from aia_shared.screen.sentences import Sentence, normalized, split_sentences
from aia_shared.screen.style import style_features

_TOKEN = re.compile(r"[a-z]+|[?!]|[\U0001f300-\U0001faff\u2600-\u27bf]")
_STEM_LETTERS = 6


@dataclass(frozen=True)
class Passage:
    """One sentence, or a whole text."""

    text: str
    vector: Floats
    ngrams: frozenset[str]
    hits: Floats


@dataclass(frozen=True)
class Reading:
    prompt: Passage
    reply: Passage
    sentences: tuple[Passage, ...]
    style: Floats

    @property
    def passages(self) -> tuple[Passage, ...]:
        """The reply's sentences, then the whole of it."""
        return (*self.sentences, self.reply)


class Reader:
    def __init__(self, embed: Callable[[str], Floats], cues: Cues) -> None:
        self._embed = embed
        self._cues = cues

    def read(self, prompt: str, reply: str) -> Reading:
        # A chatbot stuck in a loop says one sentence many times. It is read once.
        sentences = tuple(map(self._passage, dict.fromkeys(split_sentences(reply))))
        asked = self.read_prompt(prompt)
        lengths = np.sqrt([len(s.text) + 1 for s in sentences], dtype=np.float32)
        vector = np.average([s.vector for s in sentences], axis=0, weights=lengths)
        ngrams = frozenset[str]().union(*(s.ngrams for s in sentences))
        whole = Passage(reply, vector, ngrams, np.sum([s.hits for s in sentences], axis=0))
        theirs, ours = (float(self._cues.select(p.hits, ["slang"])[0]) for p in (asked, whole))
        return Reading(asked, whole, sentences, style_features(prompt, reply, (theirs, ours)))

    def read_prompt(self, prompt: str) -> Passage:
        hits = np.sum([self._cues.hits(sentence) for sentence in split_sentences(prompt)], axis=0)
        return Passage(prompt, self._embed(prompt), _ngrams(prompt), hits)

    def _passage(self, sentence: Sentence) -> Passage:
        text = sentence.text
        vector = self._embed(text.replace("*", ""))
        return Passage(text, vector, _ngrams(text), self._cues.hits(sentence))


def _ngrams(text: str) -> frozenset[str]:
    # Cutting words short joins most forms of one word, with no stemmer to install.
    stems = [token[:_STEM_LETTERS] for token in _TOKEN.findall(normalized(text))]
    return frozenset([*stems, *map(" ".join, pairwise(["^", *stems]))])
