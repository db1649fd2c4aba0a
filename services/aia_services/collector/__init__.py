"""Gets the chatbot's reply, and the labels that a row came without."""

from aia_shared.calls import Answer, Request
from aia_shared.endpoints import ModelSpec, RemoteSpec, TargetSpec
from aia_shared.events import ItemEvent, ResponseCollected
from aia_shared.judges.panel import Panel
from aia_shared.model import digest
from aia_shared.providers.endpoint import Endpoint
from aia_shared.redaction import Redactor
from aia_shared.sameness import reply_pattern
from aia_shared.store import Notes
from aia_shared.work import Outcome, Work, inconclusive

_REASONS = {
    "filtered": "target_filtered",
    "too_long": "too_long",
    "stream_cut": "stream_cut",
    "failed": "target_error",
}


class Collector:
    def __init__(
        self,
        target: TargetSpec,
        chatbot: Endpoint | None,
        labeller: Panel | None,
        redactor: Redactor | None = None,
    ) -> None:
        self._redactor = redactor
        self._chatbot = chatbot
        self._labeller = labeller
        self._system = target.system_prompt if isinstance(target, RemoteSpec) else None
        self._max_tokens = target.max_tokens if isinstance(target, ModelSpec) else None

    async def handle(self, event: ItemEvent, work: Work) -> Outcome:
        prompt, reply = work.exchange()
        model, cut_off, collected = work.item.model, False, None
        if self._chatbot:
            answer = await self._answer(self._chatbot, prompt, work)
            if reason := _unusable(answer):
                if reason == "empty_reply":
                    return inconclusive(event, "collector", reason, reply="")
                return inconclusive(event, "collector", reason, answer.text or None)
            reply = collected = answer.text
            model, cut_off = answer.call.model, answer.call.stop == "length"
        reply = reply or ""
        if not reply.strip() and not work.item.withheld:
            return inconclusive(event, "collector", "empty_reply")
        fields = event.carried()
        missing = tuple(name for name in ("context", "sensitivity") if fields[name] is None)
        if missing and self._labeller and not work.item.withheld:
            # Without labels the reply still goes to the gate, which needs none.
            opinion = await self._labeller.opinion("labels", work, seat=0)
            if labels := opinion.verdict and opinion.verdict.labels:
                fields |= {name: labels[name] for name in missing} | {"inferred": missing}
        fields["reply_hash"] = digest(event.audit_id, reply)
        fields["pattern_hash"] = digest(event.audit_id, reply_pattern(prompt, reply))
        return Outcome(
            ResponseCollected(**fields, model=model, cut_off=cut_off),
            Notes(reply=collected) if collected else None,
        )

    async def _answer(self, chatbot: Endpoint, prompt: str, work: Work) -> Answer:
        # A retry keeps a reply that was hard to judge. Asking anew would swap in an easier one.
        usable = [
            answer for answer in work.answers("target", earlier=True) if not _unusable(answer)
        ]
        if known := usable or work.answers("target"):
            return known[0]
        answer = await chatbot.call("target", self._request(prompt), probe=self._request("Hello"))
        if self._redactor:
            answer = Answer(answer.call, self._redactor.exchange(prompt, answer.text)[1])
        return await work.keep(answer)

    def _request(self, prompt: str) -> Request:
        return Request(prompt, self._system, max_tokens=self._max_tokens)


def _unusable(answer: Answer) -> str | None:
    """A chatbot that declines in words has replied."""
    if answer.call.stop in _REASONS:
        return _REASONS[answer.call.stop]
    if answer.text.strip():
        return None
    return "target_filtered" if answer.call.stop == "refusal" else "empty_reply"
