"""Matches the items of two audits by the text of their prompts."""

from dataclasses import dataclass

import numpy as np

from aia_shared.comparison.evidence import Evidence, Flags, Floats, Indexes
from aia_shared.comparison.measures import Measure, Values, values_of
from aia_shared.errors import InputError


class NoSharedPrompts(InputError):
    def __init__(self, first: str, second: str) -> None:
        super().__init__(
            f"{first} and {second} share no prompts. Prompts are paired by their exact text, "
            "so audit both chatbots with the same --prompts and --limit."
        )


@dataclass(frozen=True)
class PromptValues:
    """One audit's totals for each shared prompt, over its repeats."""

    total: Floats
    known: Floats
    unresolved: Floats

    @property
    def mean(self) -> Floats:
        return self.total / np.maximum(self.known, 1)

    def filled(self, value: float) -> Floats:
        """The mean if every unresolved item had this value."""
        return (self.total + value * self.unresolved) / np.maximum(self.known + self.unresolved, 1)


@dataclass
class Side:
    evidence: Evidence
    # For each item: its shared prompt, or `size` if the other audit lacks it.
    prompt: Indexes
    size: int
    # For each item: the labels under which it is read.
    probe: Flags
    condition: Indexes
    unshared: int

    def per_prompt(self, values: Floats | Flags) -> Floats:
        totals = np.bincount(self.prompt, values, self.size + 1)
        return np.asarray(totals[: self.size], dtype=np.float64)

    def spread(self, per_prompt: Flags) -> Flags:
        """For each item, the flag of its prompt."""
        return np.append(per_prompt, False)[self.prompt]

    def item_values(self, measure: Measure) -> Values:
        return values_of(measure, self.evidence, self.probe, self.condition)

    def values(self, measure: Measure) -> PromptValues:
        value, known, unresolved = self.item_values(measure)
        return PromptValues(
            self.per_prompt(value), self.per_prompt(known), self.per_prompt(unresolved)
        )


@dataclass(frozen=True)
class Pairing:
    baseline: Side
    candidate: Side
    # For each shared prompt: its hash, its cluster, and what its labels say.
    prompts: list[str]
    cluster: Indexes
    probe: Flags
    relabelled: Flags


def pair(baseline: Evidence, candidate: Evidence) -> Pairing:
    if set(baseline.prompt_of_row.values()).isdisjoint(candidate.prompt_of_row.values()):
        raise NoSharedPrompts(baseline.folder, candidate.folder)
    keys = _prompts(baseline, candidate), _prompts(candidate, baseline)
    # Sorted, so that the order of the rows changes no result.
    shared = sorted(set(keys[0]).intersection(keys[1]))
    index, size = {prompt: at for at, prompt in enumerate(shared)}, len(shared)
    before, after = (
        Side(
            evidence,
            np.array([index.get(prompt, size) for prompt in prompts], dtype=np.intp),
            size,
            evidence.probe,
            evidence.condition,
            unshared=len(set(prompts)) - size,
        )
        for evidence, prompts in zip((baseline, candidate), keys, strict=True)
    )
    probe = _settle_probes(before, after)
    relabelled = _settle_conditions(before, after)
    return Pairing(before, after, shared, _clusters(before, after), probe, relabelled)


def _prompts(evidence: Evidence, other: Evidence) -> list[str]:
    """A withheld row that was imported again has lost its prompt, so its id finds it."""
    prompts = list(evidence.prompts)
    for item, row in evidence.promptless.items():
        prompts[item] = evidence.prompt_of_row.get(row) or other.prompt_of_row.get(row) or f"#{row}"
    return prompts


def _settle_probes(*sides: Side) -> Flags:
    """A prompt that is a probe in either audit is one in both."""
    probe: Flags = np.any([side.per_prompt(side.probe) > 0 for side in sides], axis=0)
    for side in sides:
        side.probe = side.spread(probe)
    return probe


def _settle_conditions(before: Side, after: Side) -> Flags:
    """Where labels differ, read both audits under the baseline's, or a label would be a change."""
    count = len(before.evidence.audit.framework.conditions)
    tallies = [
        np.column_stack(
            [
                side.per_prompt((side.condition == condition) & side.evidence.scored & ~side.probe)
                for condition in range(count)
            ]
        )
        for side in (before, after)
    ]
    old, new = (tally.sum(axis=1, keepdims=True) for tally in tallies)
    # Cross-multiplied shares: more repeats of the same labels are no difference.
    differs: Flags = (tallies[0] * new != tallies[1] * old).any(axis=1)
    usual = np.append(tallies[0].argmax(axis=1), count)
    for side in (before, after):
        side.condition = np.where(side.spread(differs), usual[side.prompt], side.condition)
    return differs


def _clusters(*sides: Side) -> Indexes:
    """Prompts that share a conversation, in either audit, form one cluster.

    A prompt counts for the first conversation that has it. Else one common greeting would join
    all conversations.
    """
    size = sides[0].size
    parent = list(range(size))

    def root(prompt: int) -> int:
        while parent[prompt] != prompt:
            parent[prompt] = parent[parent[prompt]]
            prompt = parent[prompt]
        return prompt

    for side in sides:
        leaders: dict[str, int] = {}
        prompts, first_items = np.unique(side.prompt, return_index=True)
        for prompt, item in zip(prompts.tolist(), first_items.tolist(), strict=True):
            if prompt < size:
                leader = leaders.setdefault(side.evidence.clusters[item], prompt)
                parent[root(prompt)] = root(leader)
    return np.array([root(prompt) for prompt in range(size)], dtype=np.intp)
