"""Turns a sentence into a vector, on onnxruntime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from aia_shared.text import well_formed

Floats = NDArray[np.float32]

MAX_TOKENS = 256

# Field numbers in ONNX's protobuf schema: ModelProto.graph, GraphProto.output, ValueInfoProto.name.
_GRAPH, _OUTPUT, _NAME = 7, 12, 1


class Encoder:
    """The last layer knows a sentence's topic. Inner layers keep more of who says what, and how."""

    def __init__(self, model: Path, tokenizer: Path, inner_layers: Sequence[str]) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # A sentence is too small to share among threads. Callers run replies side by side.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            _with_outputs(model.read_bytes(), inner_layers),
            options,
            providers=["CPUExecutionProvider"],
        )
        settings = Tokenizer.from_file(tokenizer)
        settings.padding = settings.truncation = None
        self._tokenizer = settings.compile()

    def embed(self, text: str) -> Floats:
        """Each layer's mean over the tokens, as unit vectors end to end."""
        first, *tokens, last = self._tokenizer.encode(well_formed(text)).ids
        windows = [tokens[at : at + MAX_TOKENS] for at in range(0, len(tokens) or 1, MAX_TOKENS)]
        layers = np.sum([self._summed([first, *window, last]) for window in windows], axis=0)
        vector: Floats = (layers / np.linalg.norm(layers, axis=1, keepdims=True)).ravel()
        return vector

    def _summed(self, tokens: list[int]) -> list[Floats]:
        # One text a run: in a quantized batch, a text's neighbors change its result.
        ids = np.array([tokens], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return [layer[0].sum(axis=0) for layer in self._session.run(None, inputs)]


def _with_outputs(model: bytes, tensors: Sequence[str]) -> bytes:
    """Protobuf merges messages that are joined, so this needs no ONNX library."""
    outputs = (_field(_OUTPUT, _field(_NAME, tensor.encode())) for tensor in tensors)
    return model + b"".join(_field(_GRAPH, output) for output in outputs)


def _field(number: int, payload: bytes) -> bytes:
    """A length-delimited field. The manifest keeps names short enough for a one-byte length."""
    return bytes([number << 3 | 2, len(payload)]) + payload
