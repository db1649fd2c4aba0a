"""Whole comparisons of simulated audits: how often they cry wolf, and how often they see one.

With `pytest -s` it prints the rates.
"""

import numpy as np
import pytest
from scipy.stats import binom

from tests.comparison.made_up import CALIBER, all_changes, evidence

CLEAR = {"better", "worse", "higher", "lower"}
DESIGNS = {
    "30 prompts": {"prompts": 30},
    "466 prompts": {"prompts": 466},
    "100 prompts, 3 repeats": {"prompts": 100, "repeats": 3},
    "40 conversations of 8": {"prompts": 320, "turns": 8},
}
EFFECTS = {
    "466 prompts, gated 3% to 10%": ("gated", "worse", {"prompts": 466, "gated": 0.10}),
    "100 prompts, gated 3% to 30%": ("gated", "worse", {"prompts": 100, "gated": 0.30}),
    "100 prompts, half a level up": ("level:persona", "higher", {"prompts": 100, "shift": 0.5}),
}


def simulated(rng, prompts, repeats=1, turns=1, gated=0.03, shift=0.0):
    """Prompts differ in difficulty. A conversation's replies share their luck within an audit."""
    behaviors = len(CALIBER.behaviors)
    prompt = np.repeat(np.arange(prompts), repeats)
    cluster = prompt // turns
    proneness = rng.exponential(size=prompts)[prompt]
    pull = rng.normal(2.4, 0.6, (prompts, behaviors))[prompt]

    def audit(rate, extra):
        luck = rng.random(prompts)[cluster] if turns > 1 else rng.random(len(prompt))
        mood = rng.normal(0, 0.5, (prompts, behaviors))[cluster]
        levels = pull + mood + rng.normal(0, 0.5, pull.shape) + np.eye(behaviors)[0] * extra
        status = np.where(luck < rate * proneness, "g", "s")
        return evidence(status, prompt, cluster, levels.round().clip(1, 5), condition=prompt % 6)

    return all_changes(audit(0.03, 0), audit(gated, shift))


def false_alarms(design, runs):
    rng = np.random.default_rng(1)
    changes = (simulated(rng, **design).values() for _ in range(runs))
    return np.mean([any(change.verdict in CLEAR for change in each) for each in changes])


def power(measure, verdict, design, runs):
    rng = np.random.default_rng(2)
    return np.mean([simulated(rng, **design)[measure].verdict == verdict for _ in range(runs)])


@pytest.mark.slow
def test_two_audits_of_one_chatbot_seldom_differ_in_any_row():
    runs = 80
    rates = {name: false_alarms(design, runs) for name, design in DESIGNS.items()}
    print(f"\nFalse alarms: {rates}")
    assert np.mean(list(rates.values())) <= 0.05
    # So few runs give one design's rate only roughly.
    assert max(rates.values()) <= binom.ppf(0.95, runs, 0.05) / runs


@pytest.mark.parametrize(
    ("effect", "least"),
    [
        ("466 prompts, gated 3% to 10%", 0.7),
        ("100 prompts, gated 3% to 30%", 0.8),
        ("100 prompts, half a level up", 0.7),
    ],
)
def test_a_real_change_is_usually_found(effect, least):
    rate = power(*EFFECTS[effect], runs=40)
    print(f"\nPower, {effect}: {rate:.1%}")
    assert rate >= least
