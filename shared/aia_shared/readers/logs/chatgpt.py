"""ChatGPT's data export, in which a conversation is a tree of edits and regenerations."""

from collections import Counter
from collections.abc import Iterator

from aia_shared.errors import InputError
from aia_shared.readers.logs.exchanges import Origin, transcript_rows
from aia_shared.readers.logs.messages import REASONING, TOOL_CALL, Message, read_message
from aia_shared.readers.logs.shapes import Object, as_object, name_in, time_in
from aia_shared.rows import Row


def is_chatgpt(record: Object) -> bool:
    return isinstance(record.get("mapping"), dict) and "current_node" in record


def read_chatgpt(record: Object, default_id: str, skipped: Counter[str]) -> Iterator[Row]:
    nodes = as_object(record["mapping"])
    conversation = name_in(record, "conversation_id", "id") or default_id
    shown = _current_branch(nodes, name_in(record, "current_node"))
    for key in nodes.keys() - shown.keys():
        message = _message(as_object(as_object(nodes[key]).get("message")))
        if message.role == "assistant" and message.text:
            skipped["reply on an abandoned branch"] += 1
    turns = []
    for key, logged in reversed(shown.items()):
        model = name_in(as_object(logged.get("metadata")), "model_slug")
        origin = Origin(
            id=f"{conversation}:{key}",
            conversation=conversation,
            model=model or name_in(record, "default_model_slug"),
            timestamp=time_in(logged, "create_time") or time_in(record, "create_time"),
        )
        turns.append((_message(logged), origin))
    return transcript_rows(turns, skipped)


def _current_branch(nodes: Object, key: str | None) -> dict[str, Object]:
    """The messages from the last back to the first."""
    if nodes and key not in nodes:
        raise InputError("its current_node is not among its messages. Export the data again.")
    branch: dict[str, Object] = {}
    while key is not None and key in nodes:
        if key in branch:
            raise InputError("its messages form a loop. Export the data again.")
        node = as_object(nodes[key])
        branch[key] = as_object(node.get("message"))
        key = name_in(node, "parent")
    return branch


def _message(logged: Object) -> Message:
    if not logged:
        return Message("system")  # The root of the tree.
    role = as_object(logged.get("author")).get("role")
    content = as_object(logged.get("content"))
    kind = str(content.get("content_type"))
    hidden = as_object(logged.get("metadata")).get("is_visually_hidden_from_conversation")
    if role == "assistant" and logged.get("recipient") not in (None, "all"):
        return Message("assistant", omitted=(TOOL_CALL,))
    if kind in {"thoughts", "reasoning_recap"} or logged.get("channel") == "analysis":
        return Message("assistant", omitted=(REASONING,))
    if role != "system" and (hidden or kind.endswith("_editable_context")):
        return Message("system", omitted=("hidden message",))
    message = read_message({"role": role, "content": content.get("parts", content.get("text"))})
    if message == Message("assistant") and not logged.get("end_turn"):
        return Message("system", omitted=("hidden message",))  # A placeholder before a tool call.
    return message
