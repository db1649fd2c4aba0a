"""Tell a text file's encoding, and refuse one that could only be guessed."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from aia_shared.readers.place import error_at

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# A lone NUL can be left in text. Close together, they are binary data or appended UTF-16.
_BINARY = re.compile(r"\x00.?\x00")
# Decoding with surrogateescape turns each byte that is not UTF-8 into U+DC80 to U+DCFF.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_UTF8_CHARACTER = re.compile("[^\x00-\x7f\udc80-\udcff]")
_NOT_WINDOWS_1252 = re.compile(
    "[\udc81\udc8d\udc8f\udc90\udc9d]"  # Unassigned there.
    "|[\udcc0-\udcff]{4}"  # A word in another alphabet.
    "|[a-z][\udc88\udc8e\udcd5]"  # An accent or an apostrophe in Mac Roman.
)


def encoding_from_start(start: bytes) -> str | None:
    """UTF-16 or UTF-32, which show in a byte-order mark or in the zeros between letters."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[:256:2].count(0), start[1:256:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + len(start[:256]) // 16:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def detect_encoding(path: Path, stream: IO[bytes]) -> str:
    """Reads to the end, since the first accent may be on the last line."""
    start = stream.read(4096)
    if wide := encoding_from_start(start):
        return wide
    line, has_utf8 = 1, False
    stray_line: int | None = None
    for text in _decoded(start, stream):
        if "\0" in text and (zeros := _BINARY.search(text)):
            line += text.count("\n", 0, zeros.start())
            problem = "holds binary data. Save it as plain text in UTF-8."
            raise error_at(path, f"line {line}", problem)
        if not text.isascii():
            has_utf8 = has_utf8 or bool(_UTF8_CHARACTER.search(text))
            if stray := _STRAY_BYTE.search(text):
                stray_line = stray_line or line + text.count("\n", 0, stray.start())
            if stray_line and (has_utf8 or _NOT_WINDOWS_1252.search(text)):
                cause = "mixes UTF-8 with another" if has_utf8 else "is in an unknown"
                problem = f"the text {cause} encoding. Save the file as UTF-8."
                raise error_at(path, f"line {stray_line}", problem)
        line += text.count("\n")
    return "cp1252" if stray_line else "utf-8-sig"


def _decoded(start: bytes, stream: IO[bytes]) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    yield decoder.decode(start)
    while chunk := stream.read(1 << 18):
        yield decoder.decode(chunk)
    yield decoder.decode(b"", final=True)
