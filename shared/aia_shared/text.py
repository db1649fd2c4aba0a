"""Small rules for text that came from outside."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_WORD = re.compile(r"[\W_]+")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def well_formed(text: str) -> str:
    """Replace half of a surrogate pair with U+FFFD, so that the text can be encoded."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def slug(label: str) -> str:
    """Turn a label as typed ("Emotional support") into an id (`emotional_support`)."""
    return _NOT_WORD.sub("_", label.casefold()).strip("_")


def printable(text: str) -> str:
    """Spell out control characters, so that text cannot drive a terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
