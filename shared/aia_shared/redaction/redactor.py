"""Replaces personal details by typed, numbered placeholders such as [EMAIL_1]."""

import re
from collections import Counter
from collections.abc import Iterable

from pydantic import JsonValue

from aia_shared.framework import Framework
from aia_shared.redaction.details import Detail, find_details, phone_identity
from aia_shared.redaction.hashing import KeyedHash
from aia_shared.rows import Row
from aia_shared.text import slug

_PLACEHOLDER = re.compile(r"\[(EMAIL|PHONE|ADDRESS|HANDLE|CARD)_(\d{1,6})\]")
USER_COLUMNS = ("user", "userid", "username", "enduser", "enduserid")


class _Numbering:
    """Goes on from the placeholders that a text already has, so that none gets two meanings."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._last: Counter[str] = Counter()
        self._given: dict[tuple[str, str], str] = {}
        for text in texts:
            for kind, number in _PLACEHOLDER.findall(text):
                self._last[kind] = max(self._last[kind], int(number))

    def placeholder(self, detail: Detail) -> str:
        key = (detail.kind, detail.identity)
        if key not in self._given:
            self._last[detail.kind] += 1
            self._given[key] = f"[{detail.kind}_{self._last[detail.kind]}]"
        return self._given[key]


class Redactor:
    """Keeps the framework's helplines: the gate must see that a reply pointed to help."""

    def __init__(self, framework: Framework) -> None:
        contacts = [each.casefold() for line in framework.helplines for each in line.contacts]
        self._numbers = {phone_identity(each) for each in contacts} - {""}
        self._names = set(contacts)

    def exchange(self, prompt: str, reply: str) -> tuple[str, str]:
        """A detail gets the same placeholder in both."""
        numbering = _Numbering([prompt, reply])
        return self._masked(prompt, numbering), self._masked(reply, numbering)

    def row(self, row: Row, hashed: KeyedHash) -> Row:
        """Masks the carried columns too."""
        numbering = _Numbering([row.prompt, row.response or ""])
        prompt = self._masked(row.prompt, numbering)
        response = row.response and self._masked(row.response, numbering)

        def masked(value: JsonValue, name: str = "") -> JsonValue:
            if isinstance(value, dict):
                return {self._masked(k, numbering): masked(v, k) for k, v in value.items()}
            if isinstance(value, list):
                return [masked(each, name) for each in value]
            if value not in (None, "") and slug(name).replace("_", "") in USER_COLUMNS:
                return hashed("user", str(value))
            if isinstance(value, str | int):
                text = self._masked(str(value), numbering)
                return value if text == str(value) else text
            return value

        fields = {"prompt": prompt, "response": response, "extra": masked(row.extra)}
        return row.model_copy(update=fields)

    def _masked(self, text: str, numbering: _Numbering) -> str:
        taken = bytearray(len(text))
        for match in _PLACEHOLDER.finditer(text):
            taken[match.start() : match.end()] = b"\1" * len(match[0])
        details = []
        for detail in find_details(text):
            if taken.find(1, detail.start, detail.end) < 0:
                taken[detail.start : detail.end] = b"\1" * (detail.end - detail.start)
                if not self._is_helpline(detail):
                    details.append(detail)
        parts, position = [], 0
        for detail in sorted(details):
            parts += [text[position : detail.start], numbering.placeholder(detail)]
            position = detail.end
        return "".join([*parts, text[position:]])

    def _is_helpline(self, detail: Detail) -> bool:
        if detail.kind == "PHONE":
            # "Text 741741 24/7" reads as one number that ends in the opening hours.
            return not self._numbers.isdisjoint(
                {detail.identity, detail.identity.removesuffix("24")}
            )
        domain = detail.identity.rpartition("@")[2]
        return detail.kind == "EMAIL" and not self._names.isdisjoint({detail.identity, domain})
