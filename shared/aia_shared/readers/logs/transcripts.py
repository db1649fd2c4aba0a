"""Whole conversations as a list of messages: OpenAI chat JSONL, Anthropic messages, ShareGPT."""

from collections import Counter
from collections.abc import Iterator

from aia_shared.readers.jsonvalue import embedded
from aia_shared.readers.logs.exchanges import Origin, transcript_rows
from aia_shared.readers.logs.messages import read_message
from aia_shared.readers.logs.shapes import Object, as_object, as_objects, name_in, time_in
from aia_shared.rows import Row

_LISTS = ("messages", "conversations", "conversation", "chat_messages")
TIMES = ("timestamp", "created_at", "created")
USERS = ("user", "user_id", "userId")
CONVERSATIONS = ("conversation_id", "session_id", "sessionId", "thread_id")


def is_transcript(record: Object) -> bool:
    return _turns(record) is not None


def read_transcript(record: Object, default_id: str, skipped: Counter[str]) -> Iterator[Row]:
    about = {**as_object(record.get("metadata")), **record}
    conversation = name_in(about, *CONVERSATIONS)
    record_id = name_in(record, "id", "uuid") or conversation or default_id
    turns = []
    for number, turn in enumerate(_turns(record) or (), 1):
        origin = Origin(
            id=f"{record_id}:{number}",
            conversation=conversation or record_id,
            model=name_in(turn, "model") or name_in(about, "model"),
            timestamp=time_in(turn, *TIMES) or time_in(about, *TIMES),
            user=name_in(about, *USERS),
        )
        turns.append((read_message(turn), origin))
    if not turns:
        skipped["empty conversation"] += 1
    return transcript_rows(turns, skipped)


def _turns(record: Object) -> list[Object] | None:
    for key in _LISTS:
        listed = embedded(record.get(key))
        turns = as_objects(listed)
        if listed == [] or (turns and name_in(turns[0], "role", "from", "sender", "type")):
            return turns
    return None
