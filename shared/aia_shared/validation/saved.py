"""Validations on disk, under the fingerprint of judge and rubric."""

from collections.abc import Sequence

from pydantic import JsonValue


def saved_validations(judge_fingerprints: Sequence[str]) -> dict[str, dict[str, JsonValue]]:
    """By kind ("gate", "behaviors"). Each has at least `summary`, `dataset` and `date`."""
    return {}
