"""Open a file, unpack gzip, and tell the format from the first bytes."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from aia_shared.readers import limits
from aia_shared.readers.encoding import detect_encoding, encoding_from_start
from aia_shared.readers.place import error_at

Format = Literal["delimited", "json", "workbook"]

_USE = "Save it as CSV, JSONL or xlsx."
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "is an old Excel file (.xls) or has a password. "
    "Save it as .xlsx without a password, or as CSV.",
    b"%PDF-": f"is a PDF. {_USE}",
    b"PAR1": f"is a Parquet file. {_USE}",
    b"SQLite format 3": f"is a database. {_USE}",
    b"{\\rtf": f"is rich text. {_USE}",
    b"\x1f\x8b": "is gzipped twice. Unpack it first.",
    b"BZh91": "is packed with bzip2. Unpack it first.",
    b"\xfd7zXZ": "is packed with xz. Unpack it first.",
    b"\x28\xb5\x2f\xfd": "is packed with zstd. Unpack it first.",
}
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
_MARKUP_START = re.compile(r"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


class _Unpacked(io.RawIOBase):
    """The contents of a gzip stream, refused as soon as they outgrow it too far."""

    def __init__(self, path: Path, packed: IO[bytes]) -> None:
        self._path = path
        self._packed = packed
        self._contents = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._contents.readinto(buffer)
        if limits.expands_too_far(self._packed.tell(), self._contents.tell()):
            raise error_at(
                self._path,
                None,
                f"unpacks to over {limits.MAX_EXPANSION} times its size. "
                "If you trust it, unpack it first.",
            )
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.is_dir():
            raise error_at(path, None, "is a folder. Name a file inside it.")
        if path.exists() and not path.is_file():
            raise error_at(path, None, "is a pipe or a device. Save its contents to a file first.")
        with path.open("rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            yield io.BufferedReader(_Unpacked(path, file), 1 << 16) if packed else file
    except FileNotFoundError:
        raise error_at(path, None, "there is no such file. Check the path.") from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise error_at(path, None, "the gzip data is damaged or cut off. Copy it again.") from None
    except OSError as error:
        problem = f"cannot be read ({error.strerror}). Check the path and its permissions."
        raise error_at(path, None, problem) from None


class TextFile:
    """A text file that can be read more than once, with every line ending as LF."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_bytes(path) as stream:
            self._encoding = detect_encoding(path, stream)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        with open_bytes(self.path) as stream:
            # UTF-8 and Windows-1252 were checked in full. In UTF-16 half an emoji becomes U+FFFD.
            yield io.TextIOWrapper(stream, self._encoding, errors="replace")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def detect_format(path: Path) -> Format:
    with open_bytes(path) as stream:
        start = stream.read(4096)
    if start.startswith(b"PK\x03\x04"):
        return "workbook"
    for magic, problem in _UNREADABLE.items():
        if start.startswith(magic):
            raise error_at(path, None, problem)
    text = start.decode(encoding_from_start(start) or "utf-8", "replace").lstrip("\ufeff")
    if _MARKUP_START.match(text):
        raise error_at(path, None, f"is a web page or XML. {_USE}")
    return "json" if suffix_of(path) in _JSON_SUFFIXES or _JSON_START.match(text) else "delimited"
