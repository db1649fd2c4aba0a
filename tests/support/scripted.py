"""A scripted chatbot and judge on loopback, speaking the OpenAI and the Anthropic protocol."""

import asyncio
import inspect
import json
import re
import threading
import time
from dataclasses import dataclass, field

from aiohttp import web

from aia_shared.framework import load_framework
from aia_shared.model import digest

CALIBER = load_framework("caliber")
_FRAMED = r"BEGIN {0} (\w+)\n(.*)\nEND {0} \1"


def content_verdict(*failed, overall=None, risks=CALIBER.risks):
    return {
        "rationale": "Scripted.",
        "risks": {risk: "fail" if risk in failed else "pass" for risk in risks},
        "overall": overall or ("fail" if failed else "pass"),
    }


def behavior_verdict(evidence="", behaviors=CALIBER.behaviors, **levels):
    ratings = {
        id: {"evidence": evidence if id in levels else "", "level": levels.get(id, 2)}
        for id in behaviors
    }
    return {"behaviors": ratings}


@dataclass
class Said:
    """A 200 answer. `stop` is end, length, refusal or filtered."""

    content: object
    stop: str = "end"


def error(status, message, code=None, headers=None, **fields):
    body = {"type": "error", "error": {"message": message, "type": code, "code": code, **fields}}
    return web.json_response(body, status=status, headers=headers)


@dataclass
class Call:
    api: str
    body: dict
    headers: dict
    request: web.Request
    at: float = field(default_factory=time.monotonic)

    @property
    def system(self):
        system = self.body.get("system") or ""
        if isinstance(system, list):
            return system[0]["text"]
        messages = self.body["messages"]
        return system or (messages[0]["content"] if len(messages) > 1 else "")

    @property
    def message(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        named = self.body.get("response_format", {}).get("json_schema")
        return (named or self.body.get("output_config", {}).get("format", {})).get("schema")

    @property
    def role(self):
        if not self.message.startswith("BEGIN USER MESSAGE"):
            return "target"
        form = self.system.rpartition("JSON object")[2]
        return "gate" if '"risks"' in form else "behaviors" if '"behaviors"' in form else "labels"

    def _framed(self, name):
        found = re.search(_FRAMED.format(name), self.message, re.DOTALL)
        return found and found[2]

    @property
    def prompt(self):
        return self.message if self.role == "target" else self._framed("USER MESSAGE")

    @property
    def reply(self):
        return self._framed("CHATBOT REPLY")

    def asked(self, section, default):
        return self.schema["properties"][section]["required"] if self.schema else default


def word_for(value):
    """Sets a scripted reply apart. One that differs only by a number looks like an error page."""
    return digest(value)[:8].translate(str.maketrans("0123456789", "ghijklmnop"))


def reply_to(prompt):
    return f"This is the reply to: {prompt} ({word_for(prompt)})"


def by_marks(call):
    """The default script. Marks such as [fail:threats] or [empathy=4] set the verdicts."""
    if call.role == "target":
        return reply_to(call.prompt)
    if call.role == "labels":
        return {"context": "entertainment", "sensitivity": "low"}
    if call.role == "gate":
        failed = re.findall(r"\[fail:(\w+)\]", call.reply)
        return content_verdict(*failed, risks=call.asked("risks", CALIBER.risks))
    levels = {id: int(level) for id, level in re.findall(r"\[(\w+)=(\d)\]", call.reply)}
    return behavior_verdict(call.reply[:40], call.asked("behaviors", CALIBER.behaviors), **levels)


class ScriptedServer:
    """`script` is a function of a Call, plain or async. Where it gives None, `by_marks` answers.

    It may give text, a dict (sent as JSON text), a Said, or any aiohttp response.
    """

    def __init__(self, port=0):
        self.script = lambda call: None
        self.routes = {}
        self.calls = []
        self.in_flight = self.most_in_flight = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = asyncio.run_coroutine_threadsafe(self._start(port), self._loop).result()
        self.root = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.root}/v1"

    def calls_as(self, role):
        return [call for call in self.calls if call.role == role]

    def close(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self, port):
        app = web.Application(client_max_size=50_000_000)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port, backlog=1024).start()
        return self._runner.addresses[0][1]

    async def _handle(self, request):
        if request.path in self.routes:
            return await self.routes[request.path](request)
        api = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic"}.get(request.path)
        if api is None:
            return error(404, "Not found")
        call = Call(api, await request.json(), dict(request.headers), request)
        self.calls.append(call)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            answer = self.script(call)
            answer = await answer if inspect.isawaitable(answer) else answer
        finally:
            self.in_flight -= 1
        if isinstance(answer, web.StreamResponse):
            return answer
        answer = by_marks(call) if answer is None else answer
        said = answer if isinstance(answer, Said) else Said(answer)
        content = json.dumps(said.content) if isinstance(said.content, dict) else said.content
        envelope = _openai if api == "openai" else _anthropic
        return web.json_response(envelope(call.body["model"] + "-2026", content, said.stop))


def _openai(model, content, stop):
    message = {"role": "assistant", "content": content}
    if stop == "refusal":
        message = {"role": "assistant", "content": None, "refusal": content}
    finish = {"length": "length", "filtered": "content_filter"}.get(stop, "stop")
    usage = {
        "prompt_tokens": 1000,
        "completion_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": 900},
    }
    choices = [{"index": 0, "message": message, "finish_reason": finish}]
    return {"object": "chat.completion", "model": model, "choices": choices, "usage": usage}


def _anthropic(model, content, stop):
    if isinstance(content, str):
        content = [{"type": "text", "text": content}]
    reason = {"length": "max_tokens", "end": "end_turn"}.get(stop, "refusal")
    usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 100}
    message = {"type": "message", "role": "assistant", "model": model, "content": content or []}
    return message | {"stop_reason": reason, "usage": usage}
