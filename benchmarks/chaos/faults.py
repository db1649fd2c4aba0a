"""What is done to the platform while it works."""

import asyncio
import base64
import random
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from aia_services.runtime.dead_letters import stored_letters
from aia_services.runtime.stages import INBOXES
from aia_services.serving import open_bus
from aia_shared.bus import Message
from aia_shared.events import PromptIssued, ResponseGated, Topic, decode
from aia_shared.store import Selection, Store
from benchmarks.chaos.endpoints import ScriptedEndpoints
from tools.platform import SERVICES, Platform
from tools.processes import Process

_TOPICS = [topic for topics in INBOXES.values() for topic in topics]
_JOINING = ("content-gate", "behavior-judge", "reporter", "collector")
_ROLES = {"collector": "target", "content-gate": "gate"}


class Fault(NamedTuple):
    name: str
    strike: Callable[[], Awaitable[object]]
    # Whose calls are in flight when it strikes.
    role: str = "behaviors"


class Faults:
    def __init__(self, platform: Platform, store: Store, audit_id: str) -> None:
        self.duplicates = 0
        self.garbage: set[bytes] = set()
        self._platform = platform
        self._store = store
        self._audit_id = audit_id
        self._ended: list[Process] = []
        self._draw = random.Random(1)

    def schedule(
        self, kafka: Process, mongo: Process, endpoints: ScriptedEndpoints, judge_down: float
    ) -> list[Fault]:
        outage = partial(endpoints.take_judge_down, judge_down)
        kills = [
            Fault(f"kill -9 the {name}", partial(self._kill, name), _ROLES.get(name, "behaviors"))
            for name in SERVICES
        ]
        join = partial(asyncio.to_thread, self._platform.start_all, *_JOINING)
        return [
            *kills,
            Fault("four replicas join", join),
            Fault("kill -9 and restart Kafka", partial(self._restart, kafka), "gate"),
            Fault("kill -9 and restart MongoDB", partial(self._restart, mongo), "target"),
            Fault(f"the judge is down for {judge_down:g} s", outage),
            Fault("two replicas leave on SIGTERM, and two are killed", self._leave, "gate"),
        ]

    def unplanned_exits(self) -> list[str]:
        return [
            f"{replica.name} ended with {replica.exit_code}; see {replica.log}"
            for replica in self._platform.replicas
            if not replica.running and replica not in self._ended
        ]

    async def _kill(self, service: str) -> None:
        self._ended.append(victim := self._platform.running(service)[0])
        victim.kill()
        await asyncio.to_thread(self._platform.start, service)

    async def _restart(self, server: Process) -> None:
        server.kill()
        await asyncio.sleep(2)
        server.start()
        await asyncio.to_thread(server.wait_until_ready)

    async def _leave(self) -> None:
        leaving = [self._platform.running(name)[0] for name in _JOINING]
        for victim in leaving[1:3]:
            victim.kill()
        await asyncio.gather(*(asyncio.to_thread(each.stop) for each in leaving))
        self._ended += [*leaving[1:3], *(each for each in leaving if each.exit_code == 0)]

    async def inject(self, around: int) -> None:
        """Repeat the events of items that are under way or just done, and send garbage."""
        messages, cases = [], []
        recent = Selection(after_seq=max(around - 30, 0), before_seq=around + 60)
        async for case in self._store.cases(self._audit_id, recent, text=False):
            if case.state != "waiting":
                cases.append(case)
                issued = PromptIssued(audit_id=self._audit_id, item_id=case.item.id).encode()
                outcomes = [v for key, v in case.records.items() if key.startswith("outcome/")]
                messages += [Message(decode(b).topic, case.item.id, b) for b in (issued, *outcomes)]
        self.duplicates += len(messages)
        harmless = [case.item.id for case in cases if int(case.item.row_id) % 10 != 3]
        garbage = self._garbage(self._draw.choice(harmless[-10:]))
        self.garbage.update(message.body for message in garbage)
        # A broker that has just started may take a while to lead its partitions again.
        patient = self._platform.settings.model_copy(update={"kafka_publish_seconds": 300})
        async with open_bus(patient) as bus:
            await asyncio.gather(*map(bus.publish, messages + garbage))

    def _garbage(self, item_id: str) -> list[Message]:
        ids = {"audit_id": self._audit_id, "item_id": item_id}
        issued = PromptIssued(**ids).encode()
        forged = ResponseGated(**ids, risks=("threats",), votes=()).encode()
        stranger = PromptIssued(**ids | {"item_id": self._draw.randbytes(12).hex()}).encode()
        return [
            *(Message(topic, item_id, self._draw.randbytes(64)) for topic in _TOPICS),
            Message(Topic.PROMPTS, item_id, issued.replace(b'"1.0"', b'"2.0"')),
            Message(Topic.PROMPTS, item_id, issued[:-2]),
            Message(Topic.SCORES, item_id, issued),
            Message(Topic.GATED, item_id, forged),
            Message(Topic.PROMPTS, "stranger", stranger),
        ]

    async def garbage_not_set_aside(self) -> int:
        kept = {base64.b64decode(x.body_base64) async for x in stored_letters(self._store)}
        return len(self.garbage - kept)
