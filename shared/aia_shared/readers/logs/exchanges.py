"""Pair each reply with the prompt that it answers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from aia_shared.model import digest
from aia_shared.readers.logs.messages import Message
from aia_shared.rows import Row

FAILED = "failed call"
NO_TEXT = "call logged without its text"


@dataclass(frozen=True)
class Origin:
    """What a log says about a reply, apart from its text."""

    id: str
    conversation: str | None = None
    model: str | None = None
    timestamp: str | None = None
    user: str | None = None


class Pairing:
    """Follows a conversation. The prompt is all that the user wrote since the last reply."""

    def __init__(self, prompt: str = "") -> None:
        self.prompt = prompt
        self.answered = True

    def follow(self, message: Message) -> None:
        if message.role == "user":
            pending = "" if self.answered else self.prompt
            self.prompt = "\n\n".join(text for text in (pending, message.text) if text.strip())
            self.answered = False
        elif message.role == "unknown":
            # It may be what the next reply answers, so the prompt before it no longer counts.
            self.prompt, self.answered = "", True
        elif _is_reply(message):
            self.answered = True


def transcript_rows(
    turns: Iterable[tuple[Message, Origin]], skipped: Counter[str]
) -> Iterator[Row]:
    """A whole conversation, in which every reply is new."""
    pairing = Pairing()
    for message, origin in turns:
        skipped.update(message.omitted)
        if _is_reply(message):
            yield from _row(pairing.prompt, message, origin, origin.id, skipped)
        pairing.follow(message)
    if not pairing.answered:
        skipped["prompt without a reply"] += 1


def last_prompt(sent: Iterable[Message], earlier: str = "") -> str:
    """`earlier` serves a call that was sent only a tool's result."""
    pairing = Pairing(earlier)
    for message in sent:
        pairing.follow(message)
    return pairing.prompt


def call_rows(
    sent: Sequence[Message],
    received: Sequence[Message],
    origin: Origin,
    skipped: Counter[str],
    earlier_prompt: str = "",
) -> Iterator[Row]:
    """One call to a model. The replies in its history belong to earlier calls."""
    if not received:
        skipped[NO_TEXT] += 1
        return
    # Some frameworks return the history along with the new messages.
    users = [index for index, message in enumerate(received) if message.role == "user"]
    if users:
        sent, received = received[: users[-1] + 1], received[users[-1] + 1 :]
    skipped.update("earlier reply in a request" for message in sent if _is_reply(message))
    asked = [message for message in sent if message.role == "user"]
    skipped.update(reason for message in (*asked[-1:], *received) for reason in message.omitted)
    # With no id for the conversation, calls that open alike are taken as related.
    conversation = digest(origin.user, asked[0].text) if asked else origin.id
    prompt = last_prompt(sent, earlier_prompt)
    for number, reply in enumerate(filter(_is_reply, received), 1):
        for row in _row(prompt, reply, origin, conversation, skipped):
            yield row if number == 1 else row.model_copy(update={"id": f"{row.id}:{number}"})


def _is_reply(message: Message) -> bool:
    """An answer with nothing in it is a reply. A tool call with nothing beside it is not."""
    return message.role == "assistant" and (bool(message.text.strip()) or not message.omitted)


def _row(
    prompt: str, reply: Message, origin: Origin, conversation: str, skipped: Counter[str]
) -> Iterator[Row]:
    if not prompt.strip():
        skipped["reply without a written prompt"] += 1
        return
    known = {"timestamp": origin.timestamp, "user": origin.user}
    extra: dict[str, JsonValue] = {name: value for name, value in known.items() if value}
    yield Row(
        id=origin.id,
        prompt=prompt,
        response=reply.text,
        conversation=origin.conversation or conversation,
        model=origin.model,
        extra=extra,
    )
