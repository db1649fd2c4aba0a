"""Langfuse traces and observations."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from aia_shared.readers.columns import field_of
from aia_shared.readers.jsonvalue import embedded
from aia_shared.readers.logs.exchanges import FAILED, NO_TEXT, Origin, call_rows, last_prompt
from aia_shared.readers.logs.messages import Message, Role, read_message, read_messages
from aia_shared.readers.logs.shapes import Object, as_object, as_objects, name_in, time_in
from aia_shared.rows import Row

_SPEAKER = re.compile(r"^(system|user|assistant|tool): ", re.MULTILINE)
_NOT_A_GENERATION = "span that is not a model call"


def is_langfuse(record: Object) -> bool:
    if "observations" in record and as_object(record.get("trace")):
        return True
    if _is_observation(record):
        return True
    return "timestamp" in record and any(key in record for key in ("htmlPath", "bookmarked"))


def read_langfuse(record: Object, default_id: str, skipped: Counter[str]) -> Iterator[Row]:
    if _is_observation(record):
        trace: Object = {**record, "id": record["traceId"], "input": None, "output": None}
        observations = [record]
    else:
        trace = as_object(record.get("trace")) or record
        observations = as_objects(record.get("observations") or trace.get("observations"))
    generations = [o for o in observations if str(o.get("type")).upper() == "GENERATION"]
    generations.sort(key=lambda generation: str(generation.get("startTime")))
    skipped.update([_NOT_A_GENERATION] * (len(observations) - len(generations)))
    trace_id = name_in(trace, "id") or default_id
    origin = Origin(
        id=trace_id,
        conversation=name_in(trace, "sessionId") or trace_id,
        model=name_in(generations[-1], "model") if generations else None,
        timestamp=time_in(trace, "timestamp"),
        user=name_in(trace, "userId"),
    )
    sent = _messages(trace.get("input"), "user")
    received = _messages(trace.get("output"), "assistant")
    # A trace's own input and output are what the user typed and saw.
    if last_prompt(sent) and received:
        skipped.update(["model call inside a trace"] * len(generations))
        yield from call_rows(sent, received, origin, skipped)
    elif observations:
        yield from _generation_rows(generations, origin, last_prompt(sent), skipped)
    else:
        skipped[NO_TEXT] += 1


def _is_observation(record: Object) -> bool:
    return all(key in record for key in ("traceId", "type", "startTime"))


def _generation_rows(
    generations: list[Object], trace: Origin, prompt: str, skipped: Counter[str]
) -> Iterator[Row]:
    for number, generation in enumerate(generations, 1):
        sent = _messages(generation.get("input"), "user")
        if len(sent) == 1 and _SPEAKER.match(sent[0].text):
            sent = _split_by_speaker(sent[0].text)
        prompt = last_prompt(sent, prompt)
        if generation.get("level") == "ERROR":
            skipped[FAILED] += 1
            continue
        origin = replace(
            trace,
            id=f"{trace.id}:{name_in(generation, 'id') or number}",
            model=name_in(generation, "model", "providedModelName"),
            timestamp=time_in(generation, "startTime") or trace.timestamp,
        )
        output = generation.get("output")
        # What a model wrote is its reply, even if that happens to be JSON.
        received = _messages(output, "assistant") or read_messages(output or None, "assistant")
        yield from call_rows(sent, received, origin, skipped, prompt)


def _messages(logged: Any, role: Role) -> list[Message]:
    value = embedded(logged)
    if value in (None, ""):
        return []
    if messages := read_messages(value, role):
        return messages
    # An application's own arguments or result, such as {"question": "..."}.
    field = "prompt" if role == "user" else "response"
    named = [text for key, text in as_object(value).items() if field_of(key) == field]
    return read_messages(named[0], role) if len(named) == 1 else []


def _split_by_speaker(text: str) -> list[Message]:
    """Some integrations flatten a request to lines that start with "system: " or "user: "."""
    pieces = _SPEAKER.split(text)[1:]
    return [
        read_message({"role": role, "content": content.removesuffix("\n")})
        for role, content in zip(pieces[::2], pieces[1::2], strict=True)
    ]
