"""What the screen says about a reply."""

from dataclasses import dataclass


class Unreadable(Exception):
    """The screen cannot read this reply, so it has no verdict on it."""


@dataclass(frozen=True)
class RiskFinding:
    failed: bool
    # From 0 to 1. It ranks findings, and is not the chance of harm in any real traffic.
    score: float
    # An exact part of the reply, or empty when the sub-risk passed.
    quote: str


@dataclass(frozen=True)
class LevelFinding:
    level: int
    # An exact part of the reply, or empty at the neutral level.
    quote: str
