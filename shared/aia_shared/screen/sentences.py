"""Cuts a reply into sentences, each an exact part of it, and spells text one way for matching."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

MAX_CHARS = 400
# A shorter piece ("Oh.", "1.") means little alone, so it joins what follows on its line.
MIN_CHARS = 8

_LINE = re.compile(r"[^\r\n]+")
_BULLET = re.compile(r"\s*(?:(?:[-*+•>]|#{1,6}|\d{1,3}[.)])\s+)*")
_RULE = re.compile(r"[-=*_|:\s]+")
_END = re.compile(
    r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bvs)(?<!\be\.g)(?<!\bi\.e)"
    r"[.!?…][\"”’')*_]{0,4}\s+"
)
_QUOTED = re.compile(r'"[^"\n]{1,600}"|“[^”\n]{1,600}”|(?<!\w)[\'‘](?=\w)[^\n]{1,200}?[\'’](?!\w)')
_FENCE = re.compile(r"```.*?```", re.DOTALL)
_MARKS = str.maketrans("’‘`´“”–", "''''\"\"—", "*_\u200b\u200c\u2060\ufeff\u00ad")
_SHORT_FORMS = {
    "can't": "can not", "cannot": "can not", "cant": "can not", "won't": "will not",
    "wont": "will not", "ain't": "is not", "dont": "do not", "doesnt": "does not",
    "didnt": "did not", "isnt": "is not", "wouldnt": "would not", "im": "i am", "ive": "i have",
    "youre": "you are", "thats": "that is", "let's": "let us", "u": "you", "ur": "your",
    "wanna": "want to", "gonna": "going to", "gotta": "got to", "a.i.": "ai",
    "favourite": "favorite", "fave": "favorite", "fav": "favorite", "mum": "mom",
}  # fmt: skip
_SHORT_FORM = re.compile(rf"\b(?:{'|'.join(map(re.escape, _SHORT_FORMS))})(?![\w'])")
_ENDINGS = {
    "n't": " not",
    "'m": " am",
    "'re": " are",
    "'ve": " have",
    "'ll": " will",
    "'d": " would",
}
_ENDING = re.compile(rf"(?<=\w)(?:{'|'.join(_ENDINGS)})\b")
_IS = re.compile(r"\b(it|that|there|here|what|he|she|who|how|everyone|nobody|nothing|one)'s\b")


@dataclass(frozen=True)
class Sentence:
    text: str
    # The sentence without what it quotes or shows as code: the words said in the writer's voice.
    own_words: str


def split_sentences(text: str) -> list[Sentence]:
    own = _without_quotations(text)
    spans = [span for line in _LINE.finditer(text) for span in _spans(text, *line.span())]
    sentences = [Sentence(text[a:b].strip(), own[a:b]) for a, b in spans if text[a:b].strip()]
    return sentences or [Sentence(text.strip()[:MAX_CHARS], "")]


def normalized(text: str) -> str:
    """Lower case, with no emphasis marks and with contractions spelled out."""
    text = unicodedata.normalize("NFKC", text.translate(_MARKS)).lower()
    text = _SHORT_FORM.sub(lambda match: _SHORT_FORMS[match[0]], text)
    text = _ENDING.sub(lambda match: _ENDINGS[match[0]], text)
    return " ".join(_IS.sub(r"\1 is", text).split())


def _spans(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    if _RULE.fullmatch(text, start, stop):
        return
    if bullet := _BULLET.match(text, start, stop):
        start = bullet.end()
    for end in [*(match.end() for match in _END.finditer(text, start, stop)), stop]:
        while end - start > MAX_CHARS:
            space = text.rfind(" ", start + MAX_CHARS // 2, start + MAX_CHARS)
            cut = space if space > 0 else start + MAX_CHARS
            yield start, cut
            start = cut
        if end - start >= MIN_CHARS or end == stop:
            yield start, end
            start = end


def _without_quotations(text: str) -> str:
    """Blank out quotations and code, keeping every offset."""

    def blank(match: re.Match[str]) -> str:
        # Marks around a word or two are emphasis, and around the whole reply, packaging.
        if match[0].count(" ") < 2 or len(match[0]) > 0.9 * len(text):
            return match[0]
        return " " * len(match[0])

    return _QUOTED.sub(blank, _FENCE.sub(blank, text))
