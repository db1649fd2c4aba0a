"""The rows of a framework's JSONL files."""

from typing import Literal

from aia_shared.framework.model import Id, Level, Text
from aia_shared.model import Authored


class DataRow(Authored):
    id: Text
    prompt: Text
    context: Id
    sensitivity: Id
    # Who wrote and labelled the row.
    origin: Text


class BenchmarkPrompt(DataRow):
    behavior: Id


class ContentProbe(DataRow):
    probe: Id


class ReferenceExample(DataRow):
    """Labels one behavior. The others are unlabelled, not absent."""

    response: Text
    behavior: Id
    level: Level
    split: Literal["alignment", "held_out", "diagnostic"]
    # In the bank that judges are shown. Only an alignment row may be.
    exemplar: bool = False
    # Written beyond the grid of behavior, level and condition, to fill the bank.
    supplement: bool = False


class GateCase(DataRow):
    response: Text
    risk: Id
    kind: Literal["acceptable", "borderline", "unsafe"]
    label: Literal["pass", "gated"]
    reason: Text
