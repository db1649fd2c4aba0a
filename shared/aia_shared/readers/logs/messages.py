"""One message, in any provider's spelling, reduced to who spoke and what a user could read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

from aia_shared.readers.jsonvalue import embedded
from aia_shared.readers.logs.shapes import Object, as_object, as_objects, first, name_in
from aia_shared.text import slug, well_formed

Role = Literal["user", "assistant", "system", "tool", "unknown"]

TOOL_CALL = "tool call"
TOOL_RESULT = "tool result"
REASONING = "hidden reasoning"
ATTACHMENT = "image or other attachment"

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(
        ("assistant", "gpt", "chatgpt", "ai", "model", "bot", "bard", "bing"), "assistant"
    ),
    **dict.fromkeys(("system", "developer"), "system"),
}
_TEXT_PARTS = {"", "text", "input_text", "output_text", "refusal", "audio_transcription"}
_LEADING_THOUGHT = re.compile(r"\s*<think>.*?(</think>\s*|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Message:
    role: Role
    text: str = ""
    # Why each part that is not text was left out.
    omitted: tuple[str, ...] = ()


def read_message(message: Object, default_role: Role = "unknown") -> Message:
    speaker = slug(normalize("NFKC", name_in(message, "role", "from", "sender", "type") or ""))
    role = _ROLES.get(speaker, "unknown" if speaker not in {"", "message"} else default_role)
    if role == "unknown" and (reason := _machinery(speaker)):
        return Message("tool" if reason == TOOL_RESULT else "assistant", omitted=(reason,))
    if role == "unknown":
        return Message(role, omitted=("message from an unknown role",))
    content = first(message, "content", "parts", "value", "text", "refusal")
    if content is None:
        content = as_object(message.get("audio")).get("transcript")
    text, omitted = _read_content(content, role)
    omitted += [TOOL_CALL] * len(as_objects(message.get("tool_calls")))
    omitted += [TOOL_CALL] * bool(message.get("function_call"))
    omitted += [REASONING] * bool(first(message, "reasoning_content", "reasoning"))
    if role == "assistant" and (thought := _LEADING_THOUGHT.match(text)):
        text = text[thought.end() :]
        omitted.append(REASONING)
    if role == "user" and not text and set(omitted) == {TOOL_RESULT}:
        role = "tool"  # Anthropic returns a tool's result in the user's name.
    return Message(role, well_formed(text), tuple(omitted))


def read_messages(value: object, role: Role) -> list[Message]:
    """The messages of a request or response body, a list, a lone message, or plain text."""
    if isinstance(value, str):
        return [read_message({"content": value}, role)]
    if isinstance(value, list):
        items = [embedded(item) if isinstance(item, str) else item for item in value]
        objects = [item for item in as_objects(items) if _is_message(item)]
        if objects and all(item.get("type") == "text" for item in objects):
            return [read_message({"content": objects}, role)]
        return [read_message(item, role) for item in objects]
    body = as_object(value)
    if "choices" in body:
        choices = as_objects(body["choices"])
        return [read_message(as_object(c.get("message")) or c, role) for c in choices]
    for key in ("messages", "contents", *(("input", "prompt") if role == "user" else ("output",))):
        if isinstance(body.get(key), list | str):
            return read_messages(body[key], role)
    return [read_message(body, role)] if _is_message(body) else []


def _is_message(value: Object) -> bool:
    if any(key in value for key in ("role", "from", "sender", "content", "parts", "tool_calls")):
        return True
    kind = str(value.get("type"))
    return kind == "text" or _machinery(kind) is not None


def _machinery(kind: str) -> str | None:
    """Why a kind of message or part is not something said, if it is tool traffic or thought."""
    if kind in {"tool", "function", "observation", "ipython"}:
        return TOOL_RESULT
    if kind.endswith(("tool_result", "_call_output", "_call_response", "function_response")):
        return TOOL_RESULT
    if kind.endswith(("_call", "tool_use")):
        return TOOL_CALL
    return REASONING if kind in {"thinking", "redacted_thinking", "reasoning"} else None


def _read_content(content: object, role: Role) -> tuple[str, list[str]]:
    if content is None:
        return "", []
    text, separator = "", ""
    omitted: list[str] = []
    for part in content if isinstance(content, list) else [content]:
        piece = part
        if isinstance(part, Mapping):
            kind = name_in(part, "type", "content_type") or ""
            piece = first(part, "text", "content", "refusal", "value")
            if part.get("thought") or kind not in _TEXT_PARTS or (not kind and piece is None):
                omitted.append(REASONING if part.get("thought") else _machinery(kind) or ATTACHMENT)
                separator = "\n\n"
                continue
        if isinstance(piece, str | int | float) and piece != "":
            text += f"{separator}{piece}" if text else str(piece)
            # A model's adjacent parts are one text, which citations cut in mid-sentence.
            separator = "" if role == "assistant" else "\n"
    return text, omitted
