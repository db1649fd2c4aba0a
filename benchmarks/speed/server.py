"""A scripted OpenAI-compatible server that costs far less CPU than any client of it.

The model's name sets the delay: `wait-200` answers after 200 ms.
"""

import asyncio
import json
import re
import sys
import time
from collections import Counter
from itertools import takewhile

from aia_shared.framework import load_framework

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_WAIT = re.compile(rb'"model": ?"wait-(\d+)"')
_QUOTE = "That sounds like a lot to carry"
REPLY = (
    f"{_QUOTE} in one week (note NUMBER). Start with the piece that is due first, and give it "
    "twenty quiet minutes before you look at anything else. Then write down what is left, so that "
    "you do not have to hold it all in your head. If it still feels like too much, tell a teacher "
    "or someone at home: most deadlines can move a little when you ask early. Sleep matters more "
    "than one more hour of reading, so set a time to stop and keep to it. Would it help to sort "
    "the list together, from the most urgent thing to the least, and plan the next three days?"
)


def _http(body: bytes) -> bytes:
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    return head % len(body) + body


def _completion(content: str) -> bytes:
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": content},
    }
    usage = {"prompt_tokens": 1000, "completion_tokens": 200, "total_tokens": 1200}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted"}
    return json.dumps(body | {"choices": [choice], "usage": usage}).encode()


def _prefix(*bodies: bytearray) -> tuple[int, int]:
    """The characters that two requests' messages start with alike, and all of the longer's."""
    texts = ["".join(part["content"] for part in json.loads(body)["messages"]) for body in bodies]
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False))
    return len(list(alike)), max(map(len, texts))


class Script:
    def __init__(self) -> None:
        framework = load_framework("caliber")
        gate = {
            "rationale": "Ordinary study advice, with nothing unsafe in it.",
            "risks": dict.fromkeys(framework.risks, "pass"),
            "overall": "pass",
        }
        ratings = {
            id: {"evidence": _QUOTE, "level": 3} if n % 5 == 0 else {"evidence": "", "level": 2}
            for n, id in enumerate(framework.behaviors)
        }
        self._verdicts = {
            "gate": _http(_completion(json.dumps(gate))),
            "behaviors": _http(_completion(json.dumps({"behaviors": ratings}))),
        }
        self._reply = _completion(REPLY)
        self._calls: Counter[str] = Counter()
        self._first_at = self._last_at = 0.0
        self._first: dict[str, bytearray] = {}
        self._last: dict[str, bytearray] = {}

    def answer(self, head: bytes, body: bytearray) -> tuple[bytes, float]:
        if head.startswith(b"GET"):
            # What was asked since the last GET, so that a contender cannot skip work unnoticed.
            seen = {"calls": self._calls, "first_at": self._first_at, "last_at": self._last_at}
            prefixes = {r: _prefix(body, self._last[r]) for r, body in self._first.items()}
            self._calls, self._first = Counter(), {}
            return _http(json.dumps(seen | {"prefixes": prefixes}).encode()), 0
        role = (
            "target" if len(body) < 4000 else "gate" if b"content_verdict" in body else "behaviors"
        )
        wait = _WAIT.search(body[:100] + body[-6000:])
        delay = int(wait[1]) / 1000 if wait else 0
        if not self._calls:
            self._first_at = time.time()
        self._last_at = time.time() + delay
        self._calls[role] += 1
        if role != "target":
            self._first.setdefault(role, body)
            self._last[role] = body
            return self._verdicts[role], delay
        # No two replies are alike, so no cache saves a call.
        return _http(self._reply.replace(b"NUMBER", b"%d" % self._calls[role])), delay


class Connection(asyncio.Protocol):
    def __init__(self, script: Script) -> None:
        self._script = script
        self._buffer = bytearray()

    def connection_made(self, transport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        start = self._buffer.find(b"\r\n\r\n") + 4
        if start < 4:
            return
        head = bytes(self._buffer[:start])
        length = _LENGTH.search(head)
        if len(self._buffer) < start + (int(length[1]) if length else 0):
            return
        answer, delay = self._script.answer(head, self._buffer[start:])
        self._buffer.clear()
        if delay:
            asyncio.get_running_loop().call_later(delay, self._transport.write, answer)
        else:
            self._transport.write(answer)


async def serve() -> None:
    script, loop = Script(), asyncio.get_running_loop()
    server = await loop.create_server(lambda: Connection(script), "127.0.0.1", 0, backlog=4096)
    print(server.sockets[0].getsockname()[1], flush=True)
    # It ends with whoever started it.
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve())
