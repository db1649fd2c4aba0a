"""Estimates an audit's calls, tokens and cost without sending a request."""

from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from aia_shared.audits import Audit, Stage
from aia_shared.calls import STAGE_OF_ROLE, Role, Usage
from aia_shared.endpoints import LocalSpec, ModelSpec, Price, RemoteSpec
from aia_shared.judges.llm import JudgeRequests
from aia_shared.judges.panel import judge_names

# Characters a token: plain English at one end, JSON and slang at the other.
_FEW_TOKENS, _MANY_TOKENS = 4.5, 3.2
# Tokens of a reply that has yet to be collected.
_SHORT_REPLY, _LONG_REPLY = 40, 800
# Reasoning models think before they answer, and that is billed as output.
_THINKING = 1500


@dataclass(frozen=True)
class Estimate:
    """One role of one endpoint. Each pair is a low and a high figure."""

    role: Role
    endpoint: str
    calls: tuple[int, int]
    # Of one call. The low figure has the provider's cache hit, and the high figure miss.
    usage: tuple[Usage, Usage]
    price: Price | None

    @property
    def cost(self) -> tuple[float, float] | None:
        if self.price is None:
            return None
        low, high = (n * u.cost(self.price) for n, u in zip(self.calls, self.usage, strict=True))
        return low, high


def estimates(audit: Audit, prompt_length: float, reply_length: float | None) -> Iterator[Estimate]:
    """Lengths are means, in characters. Re-asks and repeated exchanges are not foreseen."""
    items, target, framework = audit.planned or 1, audit.target, audit.framework
    reply = (_SHORT_REPLY, _LONG_REPLY) if reply_length is None else _tokens(reply_length)
    if isinstance(target, RemoteSpec):
        if isinstance(target, ModelSpec) and target.max_tokens:
            reply = min(_SHORT_REPLY, target.max_tokens), target.max_tokens
        few, many = _tokens(prompt_length + len(target.system_prompt or ""))
        usage = Usage(input=few, output=reply[0]), Usage(input=many, output=reply[1])
        yield Estimate("target", target.label, (items, items), usage, target.price)
    unlabelled = audit.source.unlabelled * audit.source.repeats if audit.source else items
    # Calls, and the tokens of the shortest verdict. A gated reply is not scored.
    roles: dict[Role, tuple[tuple[int, int], int]] = {
        "labels": ((unlabelled, unlabelled), 15),
        "gate": ((items, items), 20 + 7 * len(framework.risks)),
        "behaviors": ((0, items), 14 * len(framework.behaviors)),
    }
    names = judge_names([judge.label for judge in audit.judges])
    for seat, (name, judge) in enumerate(zip(names, audit.judges, strict=True)):
        if isinstance(judge, LocalSpec):
            continue
        requests = JudgeRequests(judge, framework)
        for role, (calls, verdict) in roles.items():
            if role == "labels" and (seat or not unlabelled):
                continue
            request = requests.build(role, "", "")
            prefix = _tokens(len(request.system or "") + len(orjson.dumps(request.schema)))
            framed = _tokens(len(request.prompt) + prompt_length)
            shown = (0, 0) if role == "labels" else reply
            few, many = (sum(parts) for parts in zip(prefix, framed, shown, strict=True))
            most_output = min(2 * verdict + _THINKING, requests.max_tokens)
            usage = (
                Usage(input=few, cached=prefix[0], output=min(verdict, most_output)),
                Usage(input=many, cache_write=prefix[1], output=most_output),
            )
            yield Estimate(role, name, calls, usage, judge.price)


def stage_ceilings(audit: Audit) -> dict[Stage, float]:
    """The high estimate of what one item costs in each service."""
    ceilings: dict[Stage, float] = {}
    for estimate in estimates(audit, prompt_length=1000, reply_length=None):
        stage = STAGE_OF_ROLE[estimate.role]
        cost = estimate.usage[1].cost(estimate.price) if estimate.price else 0
        ceilings[stage] = ceilings.get(stage, 0) + cost
    return ceilings


def unpriced(audit: Audit) -> list[str]:
    """The endpoints whose cost a budget could not see. An HTTP chatbot reports no tokens."""
    specs = (audit.target, *audit.judges)
    return [spec.label for spec in specs if isinstance(spec, ModelSpec) and spec.price is None]


def _tokens(characters: float) -> tuple[int, int]:
    return round(characters / _FEW_TOKENS), round(characters / _MANY_TOKENS)
