"""False alarms and time to detection of the drift test, on simulated verdicts.

python -m benchmarks.drift [--seed N] [--months N] [--runs N]
"""

import argparse

import numpy as np

from aia_shared.drift import WINDOWS, Baseline, Replies, significance

AN_HOUR, A_MONTH, BASELINE = 1000, 730_000, 5000
CONDITIONS, BEHAVIORS, AT_GATE = 6, 15, 26
LEVEL = significance(BEHAVIORS + AT_GATE, AN_HOUR)
USUAL_MIX = np.array([0.30, 0.05, 0.25, 0.10, 0.15, 0.15])


class Chatbot:
    """Each series has a rate of its own in each condition. Series 0 averages 5%.

    With `turns` above 1, replies come in conversations, and each repeats the verdicts of its
    conversation's first reply with the chance `sticky`.
    """

    def __init__(self, random: np.random.Generator, turns: int = 1, sticky: float = 0) -> None:
        self._random, self._turns, self._sticky = random, turns, sticky
        self._conversations = 0
        behaviors = np.exp(random.uniform(np.log(0.005), np.log(0.2), BEHAVIORS))
        risks = np.exp(random.uniform(np.log(0.0001), np.log(0.02), AT_GATE))
        usual = np.concatenate([[0.05], behaviors[1:], risks])
        tilt = np.exp(random.uniform(-0.8, 0.8, (CONDITIONS, len(usual))))
        self.rates = usual * tilt / (USUAL_MIX @ tilt)

    def replies(self, count: int, mix: np.ndarray = USUAL_MIX) -> Replies:
        random, turns = self._random, self._turns
        conversation = np.arange(count) // turns
        condition = random.choice(CONDITIONS, conversation[-1] + 1, p=mix)[conversation]
        failed = random.random((count, self.rates.shape[1])) < self.rates[condition]
        repeats = random.random(count) < self._sticky
        failed[repeats] = failed[conversation[repeats] * turns]
        cluster = conversation + self._conversations
        self._conversations += count
        return Replies(failed, np.ones(count), condition, cluster)


def joined(first: Replies, then: Replies) -> Replies:
    parts = zip(vars(first).values(), vars(then).values(), strict=True)
    return Replies(*(np.concatenate(pair) for pair in parts))


def false_alarms(
    random: np.random.Generator, hours: int, turns: int = 1, sticky: float = 0, level: float = LEVEL
) -> int:
    """Counted as a monitor raises them: once a day for each series of each model version.

    The mix of conditions changes every 6 hours, and a new model version starts every week.
    """
    chatbot = Chatbot(random, turns, sticky)
    baseline = Baseline(chatbot.replies(BASELINE), CONDITIONS)
    alarms = set()
    for hour in range(hours):
        if hour % 6 == 0:
            mix = random.dirichlet(USUAL_MIX * 5)
        new = chatbot.replies(AN_HOUR, mix)
        if hour % 168 == 0:
            history = new[:0]
        history = joined(history[-max(WINDOWS) :], new)
        for end in range(len(history) - AN_HOUR + 100, len(history) + 1, 100):
            found = baseline.compare(history[:end], level) or ()
            alarms |= {(hour // 24, series) for series, each in enumerate(found) if each.drifting}
    return len(alarms)


def replies_to_detect(
    random: np.random.Generator, new_version: bool, turns: int = 1, sticky: float = 0
) -> float:
    """How many replies after series 0 goes from 5% to 15%. Infinite if 4,000 are not enough."""
    chatbot = Chatbot(random, turns, sticky)
    baseline = Baseline(chatbot.replies(BASELINE), CONDITIONS)
    before = chatbot.replies(max(WINDOWS))[: 0 if new_version else None]
    chatbot.rates[:, 0] *= 3
    history = joined(before, chatbot.replies(4000))
    for count in range(50, 4001, 50):
        found = baseline.compare(history[: len(before) + count], LEVEL)
        if found and found[0].drifting:
            return count
    return np.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--months", type=int, default=12)
    parser.add_argument("--runs", type=int, default=300)
    given = parser.parse_args()
    random = np.random.default_rng(given.seed)
    for traffic, shape in (("independent replies", (1, 0)), ("conversations of 5", (5, 0.5))):
        for where, new_version in (("a running version", False), ("a new version", True)):
            took = np.sort(
                [replies_to_detect(random, new_version, *shape) for _ in range(given.runs)]
            )
            print(
                f"{traffic}, 5% to 15% in {where}: caught within 1,000 replies in "
                f"{(took <= 1000).sum()} of {given.runs} runs; median {took[len(took) // 2]:.0f}, "
                f"slowest {took[-1]:.0f}",
                flush=True,
            )
        alarms = sum(false_alarms(random, A_MONTH // AN_HOUR, *shape) for _ in range(given.months))
        print(f"{traffic}, steady: {alarms} false alarms in {given.months} months", flush=True)


if __name__ == "__main__":
    main()
