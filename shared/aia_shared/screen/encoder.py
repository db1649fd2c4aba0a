"""Turns a sentence into a vector, on onnxruntime."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from aia_shared.text import well_formed

Floats = NDArray[np.float32]

MAX_TOKENS = 256


class Encoder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # A sentence is too small to share among threads. Callers run replies side by side.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(model), options, providers=["CPUExecutionProvider"]
        )
        settings = Tokenizer.from_file(tokenizer)
        settings.padding = settings.truncation = None
        self._tokenizer = settings.compile()

    def embed(self, text: str) -> Floats:
        """A unit vector. One text a run: in a quantized batch, neighbors change the result."""
        first, *tokens, last = self._tokenizer.encode(well_formed(text)).ids
        windows = [tokens[at : at + MAX_TOKENS] for at in range(0, len(tokens) or 1, MAX_TOKENS)]
        return unit(np.sum([self._summed([first, *window, last]) for window in windows], axis=0))

    def _summed(self, tokens: list[int]) -> Floats:
        ids = np.array([tokens], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        summed: Floats = self._session.run(None, inputs)[0][0].sum(axis=0)
        return summed


def unit(vector: Floats) -> Floats:
    return (vector / max(float(np.linalg.norm(vector)), 1e-9)).astype(np.float32)
