"""What openpyxl leaves to its caller: bounds on the archive, and Excel's escapes in text."""

import re
import zipfile
from pathlib import Path

from aia_shared.readers import limits
from aia_shared.readers.place import error_at
from aia_shared.text import well_formed

_FORMULA = re.compile(rb"[<:]f[ >/]")
_ROW_END = b"row>"
# Excel escapes only what XML cannot hold: control characters and surrogates.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|D[89A-F][0-9A-F]{2})_")


def check_archive(path: Path, archive: zipfile.ZipFile) -> bool:
    """Refuse what is no workbook or is too large. Returns whether any cell is a formula."""
    parts = archive.infolist()
    if not any(part.filename.endswith("workbook.xml") for part in parts):
        problem = "is a zip archive but no .xlsx workbook. Unpack it, or save it as .xlsx or CSV."
        raise error_at(path, None, problem)
    too_large = error_at(path, None, "the workbook unpacks to too much data. Save it as CSV.")
    # zipfile stops at a part's stated size, so the sizes can be trusted.
    if limits.expands_too_far(path.stat().st_size, sum(part.file_size for part in parts)):
        raise too_large
    has_formulas = False
    for part in parts:
        if not part.filename.endswith((".xml", ".rels")):
            continue
        is_sheet = "worksheets/" in part.filename
        if not is_sheet and part.file_size > limits.MAX_WORKBOOK_PART:
            raise too_large
        with archive.open(part) as stream:
            tail, row_size = b"", 0
            while chunk := stream.read(1 << 18):
                text, tail = tail + chunk, chunk[-16:]
                row_size = 0 if _ROW_END in text else row_size + len(chunk)
                # Entities can expand without bound, and no spreadsheet writes them.
                if b"<!ENTITY" in text or (is_sheet and row_size > limits.MAX_RECORD):
                    raise too_large
                has_formulas = has_formulas or (is_sheet and bool(_FORMULA.search(text)))
    return has_formulas


def unescape(text: str) -> str:
    if "_x" not in text:
        return text
    return well_formed(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text))
