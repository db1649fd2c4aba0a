"""Each sample is a message as a release sent it. Add one for a new version; never edit one."""

import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from aia_shared.events import MalformedEvent, Topic, TrafficObserved, decode
from aia_shared.framework import load_framework
from aia_shared.traffic.exchange import read_exchange
from tools.event_docs import EVENTS, event_schema, type_of

SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.json"))
BY_TYPE = {type_of(event): event for event in EVENTS}


@pytest.fixture(params=SAMPLES, ids=lambda path: path.stem)
def sample(request):
    return json.loads(request.param.read_text(encoding="utf-8"))


def parsed(message):
    body = json.dumps(message).encode()
    is_traffic = message["type"] == "traffic.observed"
    return TrafficObserved.model_validate_json(body) if is_traffic else decode(body)


def kept(old, new):
    if isinstance(old, dict):
        return all(name in new and kept(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(kept, old, new))
    return old == new


def test_every_topic_has_an_event_and_every_event_a_sample_of_its_current_version():
    assert sorted(event.topic for event in EVENTS) == sorted(Topic)
    messages = [json.loads(path.read_text(encoding="utf-8")) for path in SAMPLES]
    sampled = {(message["type"], message["schema_version"]) for message in messages}
    for name, event in BY_TYPE.items():
        assert (name, event.model_fields["schema_version"].default) in sampled


def test_a_sample_parses_and_loses_no_field(sample):
    event = parsed(sample)
    assert type(event) is BY_TYPE[sample["type"]]
    assert kept(sample, json.loads(event.encode()))
    schema = event_schema(type(event))
    assert set(schema["required"]) <= set(sample) <= set(schema["properties"])
    if isinstance(event, TrafficObserved):
        exchange = read_exchange(event.exchange, load_framework("caliber"))
        assert exchange.as_json().keys() == event.exchange.keys()


def test_fields_of_a_later_minor_version_are_ignored(sample):
    later = sample | {"schema_version": "1.7", "added": {"a": 1}}
    if "votes" in sample:
        later["votes"] = [vote | {"added": 1} for vote in sample["votes"]]
    assert parsed(later) == parsed(sample | {"schema_version": "1.7"})


@pytest.mark.parametrize("version", ["2.0", "10.0", 2])
def test_an_unknown_major_version_is_refused(sample, version):
    with pytest.raises((MalformedEvent, ValidationError), match=r"schema.version"):
        parsed(sample | {"schema_version": version})
