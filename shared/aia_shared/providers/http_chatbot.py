"""Any chatbot that takes JSON over HTTP, as a YAML file describes it."""

import re
import uuid
from collections.abc import AsyncIterator, Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

import httpx
import orjson
from httpx_sse import EventSource, SSEError
from pydantic import JsonValue

from aia_shared.calls import Request
from aia_shared.endpoints import PLACEHOLDER, VARIABLE, HttpSpec, Stream
from aia_shared.jsontext import loads
from aia_shared.providers.sdk import text_of
from aia_shared.providers.secrets import Secrets
from aia_shared.providers.transport import Completion, Failure, connection_failure, http_failure

MAX_ANSWER_BYTES = 16_000_000
# httpx slows down as one pool grows, so many calls in flight are spread over small ones.
_POOL_SIZE = 8
_TOKEN = re.compile(f"{PLACEHOLDER.pattern}|{VARIABLE.pattern}")
_MISSING = object()
_MOST_PATHS_NAMED = 12
_DEEPEST_PATH_NAMED = 8


class HttpChatbot:
    def __init__(self, spec: HttpSpec) -> None:
        self._spec = spec
        secrets = Secrets(spec.label)
        self._url = VARIABLE.sub(lambda match: quote(secrets.read(match[1]), safe=":"), spec.url)
        self._headers = httpx.Headers({"Content-Type": "application/json"})
        self._headers.update({name: secrets.fill(value) for name, value in spec.headers.items()})
        if spec.stream:
            self._headers.setdefault("Accept", "text/event-stream")
        template = orjson.dumps(spec.body).decode()
        self._variables = {name: secrets.read(name) for name in VARIABLE.findall(template)}
        self._takes_system = "system_prompt" in PLACEHOLDER.findall(template)
        self.secrets = secrets.used
        self._tls = httpx.create_ssl_context()
        self._calls: dict[httpx.AsyncClient, int] = {}

    async def send(self, request: Request) -> Completion:
        client = self._client_with_room()
        self._calls[client] += 1
        # A session cookie would join prompts that must each stand alone.
        client.cookies.clear()
        try:
            async with client.stream(
                self._spec.method, self._url, headers=self._headers, content=self._body(request)
            ) as response:
                if not response.is_success:
                    said = (await _read(response)).decode(errors="replace")
                    raise http_failure(response.status_code, said, response.headers)
                if self._spec.stream:
                    return await self._streamed(response, self._spec.stream)
                return self._plain(await _read(response), response.encoding or "utf-8")
        except httpx.InvalidURL:
            raise Failure("outage", "its URL is not valid. Check the URL") from None
        except httpx.HTTPError as error:
            raise connection_failure(error) from None
        finally:
            self._calls[client] -= 1

    def _client_with_room(self) -> httpx.AsyncClient:
        for client, calls in self._calls.items():
            if calls < _POOL_SIZE:
                return client
        client = httpx.AsyncClient(verify=self._tls, timeout=httpx.Timeout(None, connect=10))
        self._calls[client] = 0
        return client

    def _body(self, request: Request) -> bytes:
        prompt, system = request.prompt, request.system or ""
        if system and not self._takes_system:
            prompt = f"{system}\n\n{prompt}"
        values = {"prompt": prompt, "system_prompt": system, "request_id": str(uuid.uuid4())}

        def filled(node: JsonValue) -> JsonValue:
            if isinstance(node, dict):
                return {key: filled(value) for key, value in node.items()}
            if isinstance(node, list):
                return [filled(value) for value in node]
            if isinstance(node, str):
                # One pass, so that nothing in a prompt is ever read as a template.
                return _TOKEN.sub(lambda m: values[m[1]] if m[1] else self._variables[m[2]], node)
            return node

        return orjson.dumps(filled(self._spec.body))

    def _plain(self, body: bytes, encoding: str) -> Completion:
        if not self._spec.reply:
            return Completion(body.decode(encoding, "replace"))
        try:
            data = loads(body)
        except ValueError:
            raise Failure("rejected", 'the answer is not JSON. For text, set `reply: ""`') from None
        reply = _find(data, self._spec.reply)
        if reply is _MISSING:
            paths = ", ".join(islice(_text_paths(data), _MOST_PATHS_NAMED)) or "none"
            raise Failure(
                "rejected",
                f"the answer has nothing at `{self._spec.reply}`. Its fields with text are: "
                f"{paths}. Correct `reply` in the chatbot's file",
            )
        return Completion(self._text(reply), model=self._model(data))

    async def _streamed(self, response: httpx.Response, stream: Stream) -> Completion:
        parts: list[str] = []
        model = None
        async for event, payload in _events(response):
            if event == "error":
                raise Failure("stream_cut", "the stream reported an error")
            if payload.strip() == stream.done:
                break
            carries_reply = stream.event in (None, event) and event != stream.done
            if not self._spec.reply:
                parts.extend([payload] if carries_reply else [])
            elif payload.strip():
                try:
                    data = loads(payload)
                except ValueError:
                    if carries_reply and event != "ping":
                        raise Failure("stream_cut", "an event of the stream is not JSON") from None
                    data = None
                if isinstance(data, dict) and data.get("error"):
                    raise Failure("stream_cut", "the stream reported an error")
                model = self._model(data) or model
                if carries_reply and (part := _find(data, self._spec.reply)) is not _MISSING:
                    parts.append(self._text(part))
                if _find(data, stream.done) not in (_MISSING, None, False):
                    break
            if event == stream.done:
                break
        else:
            raise Failure("stream_cut", f"the stream ended before its end marker {stream.done}")
        if not parts and response.num_bytes_downloaded > 200:
            raise Failure("rejected", f"no event of the stream has `{self._spec.reply}`")
        last = next((part for part in reversed(parts) if part), "")
        return Completion(last if stream.cumulative else "".join(parts), model=model)

    def _text(self, value: object) -> str:
        try:
            return text_of(value)
        except (AttributeError, TypeError):
            raise Failure("rejected", f"`{self._spec.reply}` is not text in the answer") from None

    def _model(self, data: object) -> str | None:
        model = _find(data, self._spec.model_path) if self._spec.model_path else None
        return model if isinstance(model, str) else None

    async def close(self) -> None:
        for client in self._calls:
            await client.aclose()


async def _read(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            raise Failure("too_long", f"the answer is over {MAX_ANSWER_BYTES:,} bytes")
    return bytes(body)


async def _events(response: httpx.Response) -> AsyncIterator[tuple[str, str]]:
    try:
        async for event in EventSource(response).aiter_sse():
            if response.num_bytes_downloaded > MAX_ANSWER_BYTES:
                raise Failure("too_long", f"the stream is over {MAX_ANSWER_BYTES:,} bytes")
            yield event.event, event.data
    except SSEError:
        raise Failure("rejected", "the answer is not an event stream. Remove `stream`") from None
    except httpx.TransportError:
        raise Failure("stream_cut", "the connection broke before the stream's end") from None


def _text_paths(data: object, path: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(data, str) and path:
        yield ".".join(path)
    elif isinstance(data, dict | list) and len(path) < _DEEPEST_PATH_NAMED:
        for step, value in data.items() if isinstance(data, dict) else enumerate(data[:1]):
            yield from _text_paths(value, (*path, str(step)))


def _find(data: Any, path: str) -> Any:
    """Follow a path such as `choices.0.text` or `choices[0].text`."""
    for step in re.findall(r"[^.\[\]]+", path.removeprefix("$")):
        try:
            data = data[int(step)] if isinstance(data, list) else data[step]
        except (LookupError, TypeError, ValueError):
            return _MISSING
    return data
