"""Finds personal details. Every repetition is bounded, so time grows with the text's length."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple


class Detail(NamedTuple):
    start: int
    end: int
    kind: str
    # The same for two spellings of one detail.
    identity: str


EMAIL = re.compile(
    r"(?<![\w%+])[\w%+][\w.%+'-]{0,63}(?:@|＠|%40| ?[\[(]at[\])] ?)"
    r"(?:[\w-]{1,63}(?:\.| ?[\[(]dot[\])] ?)){1,8}[^\W\d_]{2,24}(?![^\W_])",
    re.IGNORECASE,
)
_GAP = "[ .\u00a0\u202f\u2010-\u2013-]"
_START, _END = r"(?<![^\W_])(?<![$€£])(?<!\d[.,])", r"(?![^\W_]|[.,]\d)"
_CARDS = [
    re.compile(rf"{_START}{digits}{_END}")
    for digits in (
        rf"[2-6]\d{{3}}(?:{_GAP}\d{{4}}){{3}}",
        rf"3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}",
        r"[2-6]\d{12,18}",
    )
]
_PHONES = [
    re.compile(rf"{_START}{digits}{_END}")
    for digits in (
        rf"\+[1-9](?:{_GAP}?\(?\d\)?){{7,14}}",
        rf"(?:1{_GAP}?)?(?:\(\d{{3}}\){_GAP}?|\d{{3}}{_GAP})\d{{3}}{_GAP}\d{{4}}",
        rf"\(?0\d(?:\)?{_GAP}?\d){{8,9}}",
        r"1?[2-9]\d{2}[2-9]\d{6}",
    )
]
# Shorter or looser numbers are as likely sums, so they count only after a word that says so.
_ANNOUNCED_PHONE = re.compile(
    r"\b(?:call|text|ring|dial|phone|mobile|cell|tel|whatsapp|(?:my|his|her|their|your) number)\b"
    rf"[^\d\n.?!\[]{{0,24}}?(?P<detail>\(?\d(?:\)?{_GAP}?\d){{6,12}}){_END}",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?:\d\d[.-]\d\d[.-]\d{4}|\d{4}[.-]\d\d[.-]\d\d)(?!\d)|0\.\d+$")

_PLAIN_STREETS = "street|avenue|ave|boulevard|blvd|road|rd|lane|ln|crescent|terrace|parkway|pkwy|st"
# These are everyday words too, so they need a name in capitals or a word such as "live at".
_OTHER_STREETS = (
    "drive|dr|court|ct|place|pl|way|close|circle|square|highway|hwy|trail|gardens|grove|row|mews"
)
_NUMBER = r"(?<![\w.,$])(?:(?i:apt|apartment|flat|unit)\.? ?\w{1,5},? )?\d{1,6}[A-Za-z]?,? "
_NOT_A_NAME = (
    r"(?!(?i:the|a|an|of|on|in|to|at|by|for|from|and|or|per|down|up|across|along|is|my|your|"
    r"miles?|km|meters?|metres?|feet|blocks?|minutes?|mins?|hours?|days?|weeks?|years?)\b)"
)
_ANY_NAME = rf"(?:{_NOT_A_NAME}(?:[^\W\d_][\w'’.-]{{0,24}}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
_PROPER_NAME = rf"(?:{_NOT_A_NAME}(?:[A-Z][\w'’.-]{{0,24}}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
_REST = (
    r"(?: [NS][EW]\b)?(?:\.?,? (?:(?i:apt|apartment|flat|unit|suite)\b\.? ?#?|#)\w{1,5})?"
    r"(?:\.?,? (?:[A-Z][a-z]{1,20},? ){0,3}"
    r"(?:[A-Z]{2,3} \d{4,5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2})\b)?"
)
_ADDRESSES = [
    re.compile(rf"{_NUMBER}{_ANY_NAME}(?i:{_PLAIN_STREETS})\b{_REST}"),
    re.compile(rf"{_NUMBER}{_PROPER_NAME}(?=[A-Z])(?i:{_OTHER_STREETS})\b{_REST}"),
    re.compile(
        r"\b(?i:lives? at|living at|address is|address:) "
        rf"(?P<detail>{_NUMBER}{_ANY_NAME}(?i:{_OTHER_STREETS})\b{_REST})"
    ),
    re.compile(rf"\b(?i:p\.? ?o\.? box) \d{{1,6}}\b{_REST}"),
]

_NAME = r"\w(?:[\w.]{0,30}\w)"
_SERVICES = (
    "snap|snapchat|insta|instagram|ig|tiktok|discord|telegram|twitter|roblox|kik|twitch|"
    "username|user name|handle|gamertag"
)
_HANDLES = [
    # Not a decorator or a CSS rule: those go on with a bracket, or a definition on the next line.
    re.compile(
        rf"(?<![^\W_])(?<![@/])@(?=[\d_.]{{0,30}}[^\W\d_])(?P<name>{_NAME})"
        r"(?![\w(]|\.\w| ?[({]|\n[ \t]{0,16}(?:def |class |async |public |private ))"
    ),
    re.compile(rf"(?<![\w.])(?P<name>[^\W\d]{_NAME}#\d{{4}})\b"),
    re.compile(rf"(?<![\w/])/?u/(?P<name>{_NAME})"),
    re.compile(
        r"(?<![\w-])(?:(?:instagram|tiktok|twitter|x|facebook|snapchat)\.com/(?:add/)?|t\.me/|"
        rf"twitch\.tv/|youtube\.com/(?=@))(?P<detail>@?(?P<name>{_NAME}))",
        re.IGNORECASE,
    ),
    # With no @, only a name that cannot be an ordinary word.
    re.compile(
        rf"\b(?:{_SERVICES})(?: is|:|'s| at| as)? (?=[^\W\d_]{{1,30}}(?:[\d_]|\.[^\W\d_]))"
        rf"(?P<detail>(?P<name>{_NAME}))",
        re.IGNORECASE,
    ),
]


def phone_identity(number: str) -> str:
    """The last nine digits: the same with and without a country or trunk code."""
    return _digits(number)[-9:]


def find_details(text: str) -> Iterator[Detail]:
    """Surest kinds first. Details may overlap, and then the earlier one counts."""
    yield from _found([EMAIL], text, "EMAIL", lambda found: found.casefold().lstrip("_"))
    if any(map(str.isdigit, text)):
        cards = _found(_CARDS, text, "CARD", _digits)
        yield from (card for card in cards if _passes_luhn(card.identity))
        for phone in _found([*_PHONES, _ANNOUNCED_PHONE], text, "PHONE", phone_identity):
            if not _DATE.match(text[phone.start : phone.end]):
                yield phone
        yield from _found(_ADDRESSES, text, "ADDRESS", _street)
    yield from _found(_HANDLES, text, "HANDLE", str.casefold)


def _found(
    patterns: list[re.Pattern[str]], text: str, kind: str, identity: Callable[[str], str]
) -> Iterator[Detail]:
    for pattern in patterns:
        group = pattern.groupindex.get("detail", 0)
        for match in pattern.finditer(text):
            yield Detail(
                *match.span(group), kind, identity(match[pattern.groupindex.get("name", group)])
            )


def _digits(text: str) -> str:
    return "".join(str(int(character)) for character in text if character.isdecimal())


def _street(address: str) -> str:
    """The words up to the kind of street, which is often shortened."""
    words = re.findall(r"\w+", address.casefold())
    kinds = f"{_PLAIN_STREETS}|{_OTHER_STREETS}".split("|")
    return " ".join(words[: next((n for n, w in enumerate(words) if n > 1 and w in kinds), None)])


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in weighted) % 10 == 0
