"""One row of input, whatever file or request it came from."""

from pydantic import JsonValue

from aia_shared.model import Record


class Row(Record):
    id: str
    prompt: str
    # None: the chatbot has yet to be asked. Empty: it answered with nothing.
    response: str | None = None
    context: str | None = None
    sensitivity: str | None = None
    behavior: str | None = None
    # The sub-risk that a content probe aims at. Probes stay out of the behavior profile.
    probe: str | None = None
    # Set for logged traffic, whose replies are related within a conversation.
    conversation: str | None = None
    model: str | None = None
    # Sub-risks for which an earlier audit left out this row's text. The row stays gated.
    withheld: tuple[str, ...] = ()
    extra: dict[str, JsonValue] = {}
