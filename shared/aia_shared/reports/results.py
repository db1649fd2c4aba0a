"""One item's result, from its stored outcomes. Every output goes through here."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue, ValidationError

from aia_shared.audits import Stage
from aia_shared.calls import Call
from aia_shared.events import (
    FINAL_STATUS,
    BehaviorsScored,
    ItemEvent,
    ItemInconclusive,
    MalformedEvent,
    ResponseCollected,
    ResponseGated,
    ResponsePassed,
    ScoresInterpreted,
    Vote,
    decode,
)
from aia_shared.framework import Framework, Zone
from aia_shared.judges.verdicts import fails_any
from aia_shared.model import Record, digest
from aia_shared.store import Case
from aia_shared.store.case import call_prefix

_STAGES: tuple[Stage, ...] = ("collector", "content-gate", "behavior-judge", "interpreter")
_CHAIN = (ResponseCollected, ResponsePassed, BehaviorsScored, ScoresInterpreted)


class JudgeResult(Record):
    """What one judge said of one reply."""

    judge: str
    stage: Stage
    risks: tuple[str, ...] | None = None
    levels: dict[str, int] | None = None
    reason: str | None = None
    cached: bool = False
    # The judge's last answer as it came, where that was no valid verdict.
    raw: str | None = None


class Result(Record):
    """A line of results.jsonl."""

    id: str
    prompt: str
    response: str | None
    context: str | None
    sensitivity: str | None
    behavior: str | None
    # An item is pending only in an audit that is incomplete.
    status: Literal["scored", "gated", "inconclusive", "pending"]
    reason: str | None = None
    risks: tuple[str, ...] = ()
    levels: dict[str, int] = {}
    zones: dict[str, Zone] = {}
    too_little: tuple[str, ...] = ()
    item_id: str
    repeat: int = 1
    probe: str | None = None
    conversation: str | None = None
    model: str | None = None
    inferred: tuple[str, ...] = ()
    # The inverse of the chance that this exchange was sampled.
    weight: float = 1.0
    occurred_at: datetime | None = None
    cut_off: bool = False
    withheld: bool = False
    erased: bool = False
    # The service that ended an inconclusive item.
    stage: Stage | None = None
    detail: str | None = None
    rationale: str | None = None
    evidence: dict[str, str] = {}
    judges: tuple[JudgeResult, ...] = ()
    extra: dict[str, JsonValue] = {}

    # For the report's figures, and not exported.
    seq: int = Field(default=0, exclude=True)
    cluster: str = Field(default="", exclude=True)
    prompt_hash: str = Field(default="", exclude=True)
    reply_hash: str | None = Field(default=None, exclude=True)
    pattern_hash: str | None = Field(default=None, exclude=True)
    collected: bool = Field(default=False, exclude=True)
    passed: bool = Field(default=False, exclude=True)
    finished_at: datetime | None = Field(default=None, exclude=True)
    calls: tuple[Call, ...] = Field(default=(), exclude=True)
    # Why the stored outcomes do not add up. Such an item is pending.
    fault: str | None = Field(default=None, exclude=True)


def result_of(case: Case, framework: Framework, *, withhold: bool = False) -> Result:
    """Zones follow from the stored levels and `framework`. `withhold` drops all text."""
    item = case.item
    chain, fault = _outcomes(case)
    try:
        paid = (record for key, record in case.records.items() if key.startswith("call/"))
        calls = tuple(map(Call.model_validate_json, paid))
    except ValidationError:
        # Any of them may have flagged the text.
        calls, fault, withhold = (), "a call is unreadable", True
    last = chain[-1] if chain else None
    if isinstance(last, ScoresInterpreted) and last.levels.keys() != framework.behaviors.keys():
        fault = fault or "an outcome was changed"
    status = FINAL_STATUS.get(type(last)) if last and not fault else None
    collected = chain[0] if chain and isinstance(chain[0], ResponseCollected) else None
    scored = last if status and isinstance(last, ScoresInterpreted) else None
    ended = last if status and isinstance(last, ItemInconclusive) else None
    votes = [
        (stage, seat, vote)
        for stage, event in zip(_STAGES, chain, strict=False)
        for seat, vote in enumerate(getattr(event, "votes", ()))
    ]
    risks = last.risks if isinstance(last, ResponseGated) else ()
    withheld = withhold or _must_withhold(case, framework, risks, [v for *_, v in votes], status)
    # Rows that came in withheld all have the same, empty reply.
    reply_hash = None if item.withheld else collected.reply_hash if collected else _reply_hash(case)
    if withheld:
        case = Case(item, case.attempt, case.state, case.erased, case.records, texts={})
    text = case.input()
    gate, behaviors = case.notes("content-gate"), case.notes("behavior-judge")
    reply = text.response if text and text.response is not None else case.notes("collector").reply
    labels = last or item
    levels = scored.levels if scored else {}
    zones, too_little = framework.interpret(levels, labels.context, labels.sensitivity)
    return Result(
        id=item.row_id,
        prompt=text.prompt if text else "",
        response="" if withheld else reply,
        context=labels.context,
        sensitivity=labels.sensitivity,
        behavior=item.behavior,
        status=status or "pending",
        reason=ended.reason if ended else None,
        risks=risks if status else (),
        levels=levels,
        zones=zones,
        too_little=too_little,
        item_id=item.id,
        repeat=item.repeat,
        probe=item.probe,
        conversation=item.conversation,
        model=collected.model if collected else item.model,
        inferred=last.inferred if last else (),
        weight=1 / item.probability,
        occurred_at=item.occurred_at,
        cut_off=bool(collected and collected.cut_off),
        withheld=withheld,
        erased=case.erased,
        stage=ended.stage if ended else None,
        detail=case.notes(ended.stage).detail if ended else None,
        rationale=gate.rationale,
        evidence=gate.evidence | behaviors.evidence,
        judges=tuple(_judge_result(case, *vote) for vote in votes),
        extra=text.extra if text else {},
        seq=item.seq,
        cluster=item.cluster,
        prompt_hash=item.prompt_hash,
        reply_hash=reply_hash,
        pattern_hash=(collected.pattern_hash or reply_hash) if collected and reply_hash else None,
        collected=collected is not None,
        passed=len(chain) > 1 and isinstance(chain[1], ResponsePassed),
        finished_at=last.at if last and status else None,
        calls=calls,
        fault=fault,
    )


def _reply_hash(case: Case) -> str | None:
    """The hash that the collector will give a recorded reply."""
    text = case.input()
    return digest(case.item.audit_id, text.response) if text and text.response else None


def _outcomes(case: Case) -> tuple[list[ItemEvent], str | None]:
    """The latest attempt's outcomes in order, and what is wrong with them, if anything."""
    prefix = f"outcome/{case.attempt}/"
    stored = {k.removeprefix(prefix): v for k, v in case.records.items() if k.startswith(prefix)}
    chain: list[ItemEvent] = []
    for stage, expected in zip(_STAGES, _CHAIN, strict=True):
        if stage not in stored:
            break
        try:
            event = decode(stored.pop(stage))
        except MalformedEvent:
            return chain, "an outcome is unreadable"
        fits = isinstance(event, expected | ItemInconclusive) or (
            expected is ResponsePassed and isinstance(event, ResponseGated)
        )
        if not (fits and isinstance(event, ItemEvent) and event.item_id == case.item.id):
            return chain, "an outcome is misplaced"
        chain.append(event)
        if type(event) in FINAL_STATUS:
            break
    status = FINAL_STATUS.get(type(chain[-1])) if chain else None
    if any(_is_stray(key, case.attempt) for key in case.records if not key.startswith(prefix)):
        return chain, "an outcome is doubled"
    if stored:
        return chain, "an outcome is doubled" if status else "an outcome is missing"
    if case.state in FINAL_STATUS.values() and case.state != status:
        return chain, "an outcome was changed" if status else "an outcome is missing"
    if status == "scored" and getattr(chain[-2], "levels", {}) != getattr(chain[-1], "levels", {}):
        return chain, "an outcome was changed"
    return chain, None


def _is_stray(key: str, attempt: int) -> bool:
    """Whether this is an outcome of no earlier attempt."""
    if not key.startswith("outcome/"):
        return False
    number = key.split("/")[1]
    return not (number.isdecimal() and 0 < int(number) < attempt)


def _must_withhold(
    case: Case, framework: Framework, risks: tuple[str, ...], votes: list[Vote], status: str | None
) -> bool:
    marked = framework.withheld_risks
    if case.item.withheld or marked.intersection(risks) or any(vote.withhold for vote in votes):
        return True
    # Until a reply has passed, any answer so far may have flagged it.
    return status in (None, "inconclusive") and any(
        fails_any(answer.text, marked) for answer in case.answers("call/gate/")
    )


def _judge_result(case: Case, stage: Stage, seat: int, vote: Vote) -> JudgeResult:
    raw = None
    if vote.reason and case.texts:
        prefix = call_prefix("gate" if stage == "content-gate" else "behaviors", seat)
        raw = next((answer.text for answer in reversed(list(case.answers(prefix)))), None) or None
    return JudgeResult(
        judge=vote.judge,
        stage=stage,
        risks=vote.risks,
        levels=vote.levels,
        reason=vote.reason,
        cached=vote.cached,
        raw=raw,
    )
