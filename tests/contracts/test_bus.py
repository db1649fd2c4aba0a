import asyncio
from collections import Counter

import pytest

from aia_shared.bus import Message
from aia_shared.events import Topic
from tests.support.platform import consuming, eventually


async def publish(bus, count, key=None):
    messages = [Message(Topic.PROMPTS, key or str(n), str(n).encode()) for n in range(count)]
    await asyncio.gather(*map(bus.publish, messages))


def into(seen):
    async def deliver(message):
        seen.append(message)

    return deliver


def numbers(seen):
    return sorted(int(message.body) for message in seen)


async def test_messages_arrive_as_they_were_sent_and_only_from_the_topics_asked_for(bus):
    sent = {(Topic.PROMPTS, "é", b"\xff\x00{"), (Topic.SCORES, "", b"")}
    await bus.publish(Message(Topic.GATED, "other", b"other"))
    for message in sent:
        await bus.publish(Message(*message))
    async with consuming(bus, into(seen := [])):
        await eventually(lambda: len(seen) >= 2)
    assert {(each.topic, each.key, each.body) for each in seen} == sent


async def test_each_group_gets_every_message(bus):
    await publish(bus, 50)
    async with consuming(bus, into(one := [])), consuming(bus, into(two := []), group="second"):
        await eventually(lambda: len(one) >= 50 and len(two) >= 50)
    assert numbers(one) == numbers(two) == list(range(50))


async def test_hundreds_of_one_key_run_at_once_and_no_more_than_asked(bus):
    running, most, done, go = 0, 0, [], asyncio.Event()

    async def deliver(message):
        nonlocal running, most
        running += 1
        most = max(most, running)
        await go.wait()
        running -= 1
        done.append(message)

    await publish(bus, 700, key="one")
    async with consuming(bus, deliver, in_flight=300):
        await eventually(lambda: running >= 300)
        await asyncio.sleep(0.6)
        go.set()
        await eventually(lambda: len(done) >= 700)
    assert most == 300
    assert numbers(done) == list(range(700))


async def test_a_failed_delivery_is_raised_and_comes_again_though_later_ones_finished(bus):
    done = []

    async def deliver(message):
        if message.body == b"5":
            await eventually(lambda: len(done) == 19)
            await asyncio.sleep(0.7)
            raise OSError("the store is gone")
        done.append(message)

    await publish(bus, 20, key="one")
    with pytest.raises(OSError, match="the store is gone"):
        async with consuming(bus, deliver) as (_, task):
            await task
    async with consuming(bus, into(again := [])):
        await eventually(lambda: 5 in numbers(again))
    assert numbers(again)[0] == 5


async def test_a_cancelled_consumer_acknowledges_nothing_unfinished(bus):
    started = []

    async def hang(message):
        started.append(message)
        await asyncio.Event().wait()

    await publish(bus, 8)
    async with consuming(bus, hang) as (_, task):
        await eventually(lambda: len(started) == 8)
        task.cancel()
    async with consuming(bus, into(again := [])):
        await eventually(lambda: len(again) >= 8)
    assert numbers(again) == list(range(8))


async def test_stopping_finishes_what_is_under_way_and_repeats_nothing(bus):
    started, done, go = [], [], asyncio.Event()

    async def deliver(message):
        started.append(message)
        await go.wait()
        done.append(message)

    await publish(bus, 30)
    async with consuming(bus, deliver) as (stop, task):
        await eventually(lambda: len(started) == 10)
        stop.set()
        await asyncio.sleep(0.4)
        assert not task.done()
        go.set()
    assert len(done) == 10
    async with consuming(bus, into(done)):
        await eventually(lambda: len(set(numbers(done))) == 30)
    assert numbers(done) == list(range(30))


async def test_consumers_of_one_group_share_the_messages(bus):
    counts, seen = Counter(), set()

    def member(name):
        async def deliver(message):
            await asyncio.sleep(0.01)
            counts[name] += 1
            seen.add(message.body)

        return consuming(bus, deliver, in_flight=2)

    async with member("a"), member("b"):
        sent = set()

        async def both_have_worked():
            sent.add(body := str(len(sent)).encode())
            await bus.publish(Message(Topic.PROMPTS, body.decode(), body))
            return len(counts) == 2

        await eventually(both_have_worked)
        await eventually(lambda: len(seen) == len(sent))
    assert seen == sent
