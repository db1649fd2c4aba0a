"""Writes the AsyncAPI and OpenAPI documents and the event schemas from the code.

python -m tools.event_docs [--check]
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any, get_args

from pydantic.json_schema import models_json_schema

from aia_services.gateway.app import routed_app
from aia_services.gateway.reference import openapi_document
from aia_services.runtime.stages import INBOXES, WRITERS
from aia_shared.events import AnyEvent, Event, Topic, TrafficObserved

REFERENCE = Path(__file__).parent.parent / "docs" / "reference"
EventClass = type[Event] | type[TrafficObserved]
EVENTS: tuple[EventClass, ...] = (TrafficObserved, *get_args(AnyEvent))

_ABOUT = {
    Topic.PROMPTS: "An item was released. The feeder, which runs in the reporter, sends it.",
    Topic.TRAFFIC: "An exchange for a monitor, from any program. Only this topic carries text.",
    Topic.RESPONSES: "An item has its reply.",
    Topic.PASSED: "A reply failed no sub-risk.",
    Topic.GATED: "A reply failed a sub-risk. This ends the item.",
    Topic.INCONCLUSIVE: "An item got no verdict. This ends the attempt.",
    Topic.SCORES: "A reply has a level for each behavior.",
    Topic.INTERPRETATIONS: "The levels were read against the thresholds. This ends the item.",
    Topic.REPORTS: "A revision of an audit ended, and its report is stored.",
    Topic.DEAD_LETTERS: "A message that a service could not process.",
}
_RULES = (
    "Messages are JSON, keyed by item id. Any event may arrive more than once, and an item's "
    "latest attempt counts. Ignore fields that you do not know, and refuse a major "
    "`schema_version` that you do not know."
)


def type_of(event: EventClass) -> str:
    return str(event.model_fields["type"].default)


def _as_sent(schema: dict[str, Any]) -> dict[str, Any]:
    """A reader tells events apart by `type`, so it is required although the class fills it in."""
    return schema | {"required": ["type", *schema.get("required", ())]}


def event_schema(event: EventClass) -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **_as_sent(event.model_json_schema()),
        "description": _ABOUT[event.topic],
    }


def _senders(topic: Topic) -> list[str]:
    if topic in WRITERS:
        return [WRITERS[topic]]
    senders: dict[Topic, list[str]] = {
        Topic.PROMPTS: ["reporter"],
        Topic.TRAFFIC: [],
        Topic.INCONCLUSIVE: [stage for stage in INBOXES if stage != "reporter"],
        Topic.REPORTS: ["reporter"],
        Topic.DEAD_LETTERS: list(INBOXES),
    }
    return senders[topic]


def _receivers(topic: Topic) -> list[str]:
    if topic is Topic.TRAFFIC:
        return ["collector"]
    return [stage for stage, topics in INBOXES.items() if topic in topics]


def asyncapi_document() -> dict[str, Any]:
    _, found = models_json_schema(
        [(event, "validation") for event in EVENTS], ref_template="#/components/schemas/{model}"
    )
    schemas, messages, channels, operations = found["$defs"], {}, {}, {}
    for event in EVENTS:
        name, topic = event.__name__, event.topic
        schemas[name] = _as_sent(schemas[name])
        messages[name] = {
            "name": type_of(event),
            "summary": _ABOUT[topic],
            "payload": {"$ref": f"#/components/schemas/{name}"},
        }
        channels[topic.value] = {
            "address": topic.named("{prefix}"),
            "description": _ABOUT[topic],
            "parameters": {"prefix": {"description": "AIA_TOPIC_PREFIX", "default": "aia"}},
            "messages": {name: {"$ref": f"#/components/messages/{name}"}},
        }
        for action, services in (("send", _senders(topic)), ("receive", _receivers(topic))):
            for service in services:
                operations[f"{service}.{action}.{topic.value}"] = {
                    "action": action,
                    "channel": {"$ref": f"#/channels/{topic.value}"},
                    "tags": [{"name": service}],
                }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "AïA Safety Builder events", "version": "1", "description": _RULES},
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": dict(sorted(operations.items())),
        "components": {"messages": messages, "schemas": schemas},
    }


def generated() -> dict[str, str]:
    """The text of each file, by its path under docs/reference."""
    documents = {
        "asyncapi.json": asyncapi_document(),
        "openapi.json": openapi_document(routed_app()),
        **{f"events/{type_of(event)}.v1.json": event_schema(event) for event in EVENTS},
    }
    return {
        name: json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        for name, document in documents.items()
    }


def main(arguments: list[str] | None = None, folder: Path = REFERENCE) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.event_docs", description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if a file is out of date")
    check = parser.parse_args(arguments).check
    wanted = {folder / name: text for name, text in generated().items()}
    orphans = sorted(set(folder.glob("events/*.json")) - set(wanted))
    stale = [
        path
        for path, text in wanted.items()
        if not path.is_file() or path.read_text(encoding="utf-8") != text
    ]
    if check:
        for path in (*stale, *orphans):
            print(f"{path} is out of date. Run `python -m tools.event_docs`.", file=sys.stderr)
        return 1 if stale or orphans else 0
    for path in stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(wanted[path], encoding="utf-8", newline="\n")
    for path in orphans:
        path.unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main())
