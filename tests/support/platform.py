"""Helpers for tests of buses, stores and services."""

import asyncio
import inspect
from contextlib import asynccontextmanager

from aia_safety._audit.prepare import prepare
from aia_services.runtime.lifecycle import plan
from aia_shared.events import Topic
from tests.support.running import QUICK_RETRIES


async def eventually(check, seconds=120):
    """The limit only ends a test that would hang."""
    async with asyncio.timeout(seconds):
        while True:
            found = check()
            if found := await found if inspect.isawaitable(found) else found:
                return found
            await asyncio.sleep(0.05)


@asynccontextmanager
async def consuming(bus, deliver, *, group="first", in_flight=10):
    stop = asyncio.Event()
    topics = (Topic.PROMPTS, Topic.SCORES)
    task = asyncio.create_task(bus.consume(group, topics, deliver, in_flight=in_flight, stop=stop))
    try:
        yield stop, task
    except BaseException:
        task.cancel()
        raise
    stop.set()
    await asyncio.wait([task])
    if not task.cancelled():
        await task


def audit_options(url, prompts, **options):
    return {
        "prompts": prompts,
        "target": "openai:chatbot",
        "target_url": url,
        "judge": "openai:judge",
        "judge_url": url,
        "context": "education",
        "sensitivity": "low",
        "retry": QUICK_RETRIES,
    } | options


async def submit(store, url, prompts, **options):
    prepared = prepare(audit_options(url, prompts, **options))
    audit = await store.create_audit(prepared.audit)
    await plan(store, audit, prepared.input.rows())
    return audit


async def finished(store, audit):
    async def check():
        return (await store.get_state(audit.id)).phase == "finished"

    await eventually(check)
    return await store.progress(audit.id)
