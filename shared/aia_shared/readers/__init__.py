"""Readers for the files that people have: tables, spreadsheets and chat logs."""

from aia_shared.readers.fields import make_row
from aia_shared.readers.inputs import read_rows
from aia_shared.readers.labels import resolve_label
from aia_shared.readers.logs.genai import rows_from_otlp
from aia_shared.readers.place import TableRow
from aia_shared.readers.table import read_table

__all__ = ["TableRow", "make_row", "read_rows", "read_table", "resolve_label", "rows_from_otlp"]
