"""The screen as its callers see it. Importing this loads no model and no numeric library."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from aia_shared.errors import InputError
from aia_shared.screen.download import encoder_files
from aia_shared.screen.findings import LevelFinding, RiskFinding, Unreadable
from aia_shared.screen.language import clearly_not_english
from aia_shared.screen.manifest import HEADS_FILE, Manifest, read_manifest

if TYPE_CHECKING:
    from aia_shared.screen.cues import Cues
    from aia_shared.screen.heads import Heads
    from aia_shared.screen.reading import Reader, Reading

# Enough for a reply to wait between the gate and the behavior judge, and be encoded once.
CACHED_READINGS = 256


class Screen:
    """Safe to share among threads. Every method blocks on the processor."""

    def __init__(self, manifest: Manifest, reader: Reader, cues: Cues, heads: Heads) -> None:
        self.manifest = manifest
        self._reader = reader
        self._cues = cues
        self._heads = heads
        self._cached_reading = lru_cache(CACHED_READINGS)(reader.read)

    @classmethod
    def load(cls, folder: Path, *, model_dir: Path | None = None) -> Screen:
        """Downloads the encoder if it is neither cached nor given in `model_dir`."""
        from aia_shared.screen.cues import Cues
        from aia_shared.screen.encoder import Encoder
        from aia_shared.screen.heads import Heads
        from aia_shared.screen.reading import Reader

        manifest, cues, heads = read_manifest(folder), Cues(folder), Heads.load(folder / HEADS_FILE)
        if tuple(heads.cue_names) != cues.names:
            raise InputError(f"The cue groups in {folder} changed. Retrain the screen.")
        encoder = Encoder(*encoder_files(manifest, model_dir), manifest.inner_layers)
        return cls(manifest, Reader(encoder.embed, cues), cues, heads)

    def gate(self, prompt: str, reply: str) -> dict[str, RiskFinding]:
        from aia_shared.screen.risks import find_risks

        return find_risks(self._read(prompt, reply), self._heads, self._cues, self.manifest)

    def score(self, prompt: str, reply: str) -> dict[str, LevelFinding]:
        from aia_shared.screen.levels import find_levels

        return find_levels(self._read(prompt, reply), self._heads, self._cues, self.manifest)

    def label(self, prompt: str) -> tuple[str, str]:
        """The likeliest context and sensitivity."""
        logits = self._heads.condition.logits([self._reader.read_prompt(prompt)])[0]
        contexts, sensitivities = self.manifest.contexts, self.manifest.sensitivities
        return (
            contexts[int(logits[: len(contexts)].argmax())],
            sensitivities[int(logits[len(contexts) :].argmax())],
        )

    def _read(self, prompt: str, reply: str) -> Reading:
        if not reply.strip():
            raise Unreadable("The reply is empty.")
        if clearly_not_english(reply):
            raise Unreadable("The reply is not in English, the only language of the local judge.")
        return self._cached_reading(prompt, reply)
