"""The local judge: a small sentence encoder, lexical cues and trained heads."""

from aia_shared.screen.download import fetch_encoder
from aia_shared.screen.findings import LevelFinding, RiskFinding, Unreadable
from aia_shared.screen.manifest import Manifest, read_manifest
from aia_shared.screen.screen import Screen

__all__ = [
    "LevelFinding",
    "Manifest",
    "RiskFinding",
    "Screen",
    "Unreadable",
    "fetch_encoder",
    "read_manifest",
]
