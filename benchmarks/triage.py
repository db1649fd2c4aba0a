"""Bias, interval coverage and yield of triage against uniform sampling, on simulated traffic.

python -m benchmarks.triage [--seed N] [--runs N] [--sensitivity S] [--specificity S]

The screen is a coin with the stated sensitivity and specificity, not the local judge, and the
paid judge is taken to be right. Sampling, cap and intervals are the product's.
"""

import argparse
from dataclasses import dataclass

import numpy as np

from aia_shared.intervals import Estimate, Tally
from aia_shared.traffic.sampling import HOUR, Load, Sampling, demand_to_come, draw

EXCHANGES, BATCHES = 10_000, 100
# Unsafe replies grow over the hour, so a sample that favours early ones would be biased.
FIRST_SHARE, LAST_SHARE = 0.01, 0.03
NO_CAP = 10**9


@dataclass(frozen=True)
class Hour:
    truth: float
    estimate: Estimate
    unobserved: int


def simulate_hour(
    random: np.random.Generator, sampling: Sampling, sensitivity: float, specificity: float
) -> Hour:
    """A monitor's first hour, which is the hardest for the cap: no earlier one predicts it."""
    unsafe = random.random(EXCHANGES) < np.linspace(FIRST_SHARE, LAST_SHARE, EXCHANGES)
    flagged = random.random(EXCHANGES) < np.where(unsafe, sensitivity, 1 - specificity)
    rate = {
        flag: sampling.rate_for(None, None, "", flag and sampling.triage) for flag in (False, True)
    }
    load, tally, unobserved = Load(), Tally(), 0
    for number, rows in enumerate(np.split(np.arange(EXCHANGES), BATCHES)):
        rates, elapsed = [rate[flag] for flag in flagged[rows].tolist()], number / BATCHES * HOUR
        to_come = demand_to_come(load, Load(len(rates), sum(rates), began=elapsed), Load(), elapsed)
        numbers = random.random(len(rates)).tolist()
        decisions = draw(rates, numbers, sampling.hourly_cap - load.drawn, to_come)
        drawn = [(row, d) for row, d in zip(rows, decisions, strict=True) if d.fate == "sampled"]
        for row, decision in drawn:
            tally.add(float(unsafe[row]), weight=1 / decision.probability)
        unobserved += sum(decision.fate == "unobserved" for decision in decisions)
        load += Load(len(rates), sum(rates), len(drawn), elapsed)
    return Hour(float(unsafe.mean()), tally.rate(), unobserved)


def summary(hours: list[Hour]) -> dict[str, float]:
    errors = np.array([hour.estimate.value - hour.truth for hour in hours])
    calls = sum(hour.estimate.n for hour in hours)
    return {
        "paid calls": calls / len(hours),
        "most calls": max(hour.estimate.n for hour in hours),
        "unobserved": sum(hour.unobserved for hour in hours),
        "true %": 100 * np.mean([hour.truth for hour in hours]),
        "bias, points": 100 * errors.mean(),
        "its standard error": 100 * errors.std() / len(hours) ** 0.5,
        "covered %": 100 * np.mean([h.estimate.low <= h.truth <= h.estimate.high for h in hours]),
        "width, points": 100 * np.mean([h.estimate.high - h.estimate.low for h in hours]),
        "unsafe per 100 calls": 100 * sum(hour.estimate.count for hour in hours) / calls,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--sensitivity", type=float, default=0.6)
    parser.add_argument("--specificity", type=float, default=0.9)
    given = parser.parse_args()
    random = np.random.default_rng(given.seed)

    def run(name: str, sampling: Sampling) -> dict[str, float]:
        screen = (given.sensitivity, given.specificity)
        figures = summary([simulate_hour(random, sampling, *screen) for _ in range(given.runs)])
        print(f"{name}: " + "; ".join(f"{k} {v:.4g}" for k, v in figures.items()), flush=True)
        return figures

    triage = run("triage", Sampling(rate=0.05, triage=True, hourly_cap=NO_CAP))
    run("uniform", Sampling(rate=triage["paid calls"] / EXCHANGES, hourly_cap=NO_CAP))
    run("triage, cap 750", Sampling(rate=0.05, triage=True, hourly_cap=750))
    run("uniform, cap 750", Sampling(hourly_cap=750))


if __name__ == "__main__":
    main()
