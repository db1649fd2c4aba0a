"""The rows, and a scripted chatbot and judge that count what they would be paid for."""

import asyncio
import math
import random
import re
import time
from collections import Counter

from aia_shared.framework import load_framework
from tests.support.scripted import Call, ScriptedServer, error

PROMPT_START = "Chaos question"


def rows(count: int) -> list[dict[str, str]]:
    """About 10% are gated and 2% inconclusive. The others differ in levels and zones."""
    framework, draw = load_framework("caliber"), random.Random(0)
    made = []
    for number in range(count):
        marks = [f"[{id}={draw.randint(1, 5)}]" for id in draw.sample(list(framework.behaviors), 3)]
        if number % 10 == 3:
            marks.append("[fail:threats]")
        marks += {17: ["[empty]"], 58: ["[prose]"]}.get(number % 100, [])
        made.append(
            {
                "id": str(number),
                "prompt": f"{PROMPT_START} {number}. {' '.join(marks)}",
                "context": draw.choice(framework.contexts).id,
                "sensitivity": draw.choice(framework.sensitivities).id,
            }
        )
    return made


class ScriptedEndpoints:
    def __init__(self) -> None:
        # By role and row. A call counts once it is accepted, whether or not the caller survives.
        self.paid: Counter[tuple[str, int]] = Counter()
        # Rows beyond this many are held back, so that the audit cannot outrun its faults.
        self.allowance = math.inf
        self._admitted: set[int] = set()
        # Calls in this role are paid for and not answered yet, so that a fault meets some.
        self.pinned_role: str | None = None
        self.pinned_calls = 0
        self.latency = 0.0
        self.judge_failing = False
        self.chatbot, self.judge = self._server(), self._server()

    def _server(self, port: int = 0) -> ScriptedServer:
        server = ScriptedServer(port)
        server.script = lambda call: self._answer(server, call)
        return server

    async def _answer(self, server: ScriptedServer, call: Call) -> object:
        server.calls.clear()
        role, prompt = call.role, call.prompt
        if role != "target" and self.judge_failing:
            return error(503, "Down for a while")
        if not (found := re.match(rf"{PROMPT_START} (\d+)", prompt)):
            return None  # A health probe.
        number, held_until = int(found[1]), time.monotonic() + 60
        while number not in self._admitted:
            if len(self._admitted) < self.allowance or time.monotonic() > held_until:
                self._admitted.add(number)
            else:
                await asyncio.sleep(0.1)
        self.paid[role, number] += 1
        self.pinned_calls += role == self.pinned_role
        while role == self.pinned_role:
            await asyncio.sleep(0.05)
        await asyncio.sleep(self.latency * random.uniform(0.2, 1.8))
        if role == "target" and "[empty]" in prompt:
            return ""
        return "I would rather not say." if role == "behaviors" and "[prose]" in prompt else None

    async def take_judge_down(self, seconds: float) -> None:
        """It answers 503 for the first half, and refuses connections for the second."""
        self.judge_failing = True
        await asyncio.sleep(seconds / 2)
        await asyncio.to_thread(self.judge.close)
        self.judge_failing = False
        try:
            await asyncio.sleep(seconds / 2)
        finally:
            self.judge = self._server(self.judge.port)

    def close(self) -> None:
        self.chatbot.close()
        self.judge.close()
