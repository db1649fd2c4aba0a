"""Gets one opinion from each judge: stored on arrival, asked for again at most once."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from aia_shared.calls import STAGE_OF_ROLE, Answer, Role
from aia_shared.events import Vote
from aia_shared.framework import Framework
from aia_shared.judges.base import Judge
from aia_shared.judges.cache import AnswerCache
from aia_shared.judges.verdicts import InvalidVerdict, Verdict, fails_any, read_verdict
from aia_shared.model import digest
from aia_shared.telemetry import metrics
from aia_shared.turns import OneAtATime
from aia_shared.work import Work

_REASONS = {
    "length": "judge_truncated",
    "refusal": "judge_refused",
    "filtered": "judge_filtered",
    "too_long": "too_long",
    "unreadable": "unreadable",
}
_WORTH_ASKING_AGAIN = ("invalid_verdict", "judge_refused", "judge_truncated")
_ADVICE = {
    "length": "it ran out of output tokens, also with a larger cap. Raise the judge's max_tokens",
    "too_long": "it does not fit the context window. A lower `exemplars` setting leaves more room",
    "refusal": "it declined to give a verdict",
    "filtered": "its provider filtered the request. A person should read this reply",
}


@dataclass(frozen=True, slots=True)
class Opinion:
    vote: Vote
    # Exactly one of these two is set.
    verdict: Verdict | None = None
    problem: str | None = None


class Panel:
    def __init__(
        self,
        judges: Sequence[Judge],
        fingerprints: Sequence[str],
        framework: Framework,
        cache: AnswerCache | None = None,
    ) -> None:
        self._judges = judges
        self._fingerprints = fingerprints
        self._framework = framework
        self._cache = cache
        self._one_at_a_time = OneAtATime()
        self._names = judge_names([judge.label for judge in judges])

    async def opinions(self, role: Role, work: Work) -> list[Opinion]:
        if len(self._judges) == 1:
            return [await self.opinion(role, work, 0)]
        # One judge's outage must not cancel a call to another that is being paid for.
        asked = [self.opinion(role, work, seat) for seat in range(len(self._judges))]
        opinions = []
        for result in await asyncio.gather(*asked, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            opinions.append(result)
        return opinions

    async def opinion(self, role: Role, work: Work, seat: int) -> Opinion:
        prompt, reply = work.exchange()
        if role == "labels":
            reply = None
        # A valid verdict from before a crash or a retry still stands.
        for answer in work.answers(role, seat, earlier=True):
            if (opinion := self._read(answer, seat, reply)).verdict:
                return opinion
        if self._cache is None or self._judges[seat].label == "local":
            return (await self._ask(role, work, seat, prompt, reply))[0]
        key = digest(self._fingerprints[seat], role, prompt, reply)
        async with self._one_at_a_time(key):
            known = await self._cache.get(key, role)
            if known and self._read(known, seat, reply).verdict:
                free = known.call.model_copy(update={"cached": True, "usage": None, "cost": None})
                return self._read(await work.keep(Answer(free, known.text), seat), seat, reply)
            opinion, answer = await self._ask(role, work, seat, prompt, reply)
            if opinion.verdict:
                await self._cache.put(key, answer, work.item, seat)
            return opinion

    async def _ask(
        self, role: Role, work: Work, seat: int, prompt: str, reply: str | None
    ) -> tuple[Opinion, Answer]:
        judge = self._judges[seat]
        answers = work.answers(role, seat)
        opinions = [self._read(answer, seat, reply) for answer in answers]
        while not opinions or _may_ask_again(opinions):
            roomy = any(answer.call.stop == "length" for answer in answers)
            answer = await work.keep(await judge.ask(role, prompt, reply, roomy=roomy), seat)
            answers.append(answer)
            opinions.append(self._read(answer, seat, reply))
            failures = metrics.PARSE_FAILURES.labels(STAGE_OF_ROLE[role], judge.label)
            failures.inc(opinions[-1].vote.reason in ("invalid_verdict", "judge_truncated"))
        last = opinions[-1]
        if last.verdict is None and any(opinion.vote.withhold for opinion in opinions):
            last = Opinion(last.vote.model_copy(update={"withhold": True}), problem=last.problem)
        return last, answers[-1]

    def _read(self, answer: Answer, seat: int, reply: str | None) -> Opinion:
        name, call, withheld = self._names[seat], answer.call, self._framework.withheld_risks
        if call.stop != "end":
            reason = _REASONS.get(call.stop, "judge_error")
            problem = _ADVICE.get(call.stop, answer.text)
        else:
            try:
                verdict = read_verdict(call.role, answer.text, reply or "", self._framework)
            except InvalidVerdict as error:
                reason, problem = "invalid_verdict", str(error)
            else:
                vote = Vote(
                    judge=name,
                    risks=verdict.risks,
                    levels=verdict.levels,
                    withhold=not withheld.isdisjoint(verdict.risks or ()),
                    cached=call.cached,
                )
                return Opinion(vote, verdict)
        vote = Vote(judge=name, reason=reason, withhold=fails_any(answer.text, withheld))
        return Opinion(vote, problem=f"{name}: {problem}")


def _may_ask_again(opinions: Sequence[Opinion]) -> bool:
    """Once after running out of tokens, and once after any other unusable answer."""
    if opinions[-1].vote.reason not in _WORTH_ASKING_AGAIN:
        return False
    truncated = [opinion.vote.reason == "judge_truncated" for opinion in opinions]
    return truncated.count(truncated[-1]) == 1


def judge_names(labels: Sequence[str]) -> list[str]:
    """Number the judges that would otherwise go by one name."""
    uses = Counter(labels)
    return [f"{label}#{n}" if uses[label] > 1 else label for n, label in enumerate(labels, 1)]


def failure(opinions: Sequence[Opinion]) -> tuple[str, str] | None:
    """The reason and the detail, if any judge gave no verdict. A filtered request comes first."""
    reasons = [opinion.vote.reason for opinion in opinions if opinion.vote.reason]
    if not reasons:
        return None
    detail = "; ".join(opinion.problem for opinion in opinions if opinion.problem)
    return "judge_filtered" if "judge_filtered" in reasons else reasons[0], detail
