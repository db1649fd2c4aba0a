"""OpenAI's chat completions, which Azure, vLLM, Ollama and llama.cpp also serve."""

from typing import Any

import openai

from aia_shared.calls import Request, Stop, Usage
from aia_shared.endpoints import ModelSpec
from aia_shared.providers.sdk import SdkTransport, constant, text_of
from aia_shared.providers.transport import Completion, Failure

_STOPS: dict[str, Stop] = {"length": "length", "content_filter": "filtered"}


class OpenAIChat(SdkTransport):
    path = "/chat/completions"

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec, openai, "https://api.openai.com/v1")

    def _connect(self, **settings: Any) -> openai.AsyncOpenAI:
        # An empty admin key keeps the SDK from reading one from the environment.
        return openai.AsyncOpenAI(**settings, admin_api_key="")

    def _body(self, request: Request) -> dict[str, Any]:
        system = [{"role": "system", "content": constant(request.system)}] if request.system else []
        messages = [*system, {"role": "user", "content": request.prompt}]
        body: dict[str, Any] = {"model": self._spec.model, "messages": messages}
        if request.max_tokens:
            body[self._cap_name()] = request.max_tokens
        if request.cache_key:
            body["prompt_cache_key"] = request.cache_key
        if request.schema and "json_schema" not in self._refused:
            schema = {"name": request.schema_name, "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema and "json_object" not in self._refused:
            body["response_format"] = {"type": "json_object"}
        return body

    def _cap_name(self) -> str:
        # Other servers may ignore the newer name without a word, so they get the older first.
        names = ["max_completion_tokens", "max_tokens"]
        first, second = reversed(names) if self._spec.url else names
        return second if first in self._refused else first

    def _schema_mode(self, body: dict[str, Any]) -> str:
        return str(body.get("response_format", {}).get("type", "prompt"))

    def _completion(self, data: dict[str, Any]) -> Completion:
        choice = data["choices"][0]
        if choice.get("finish_reason") in ("error", "abort"):
            raise Failure("transient", "the server broke off its answer")
        stop = _STOPS.get(choice.get("finish_reason"), "end")
        message = choice.get("message") or {} if stop == "filtered" else choice["message"]
        content = message.get("content")
        text = text_of(content)
        parts = [p for p in content if isinstance(p, dict)] if isinstance(content, list) else []
        if message.get("refusal") or any(part.get("type") == "refusal" for part in parts):
            text, stop = text or text_of(message["refusal"]), "refusal"
        usage = None
        if counts := data.get("usage"):
            details = counts.get("prompt_tokens_details") or {}
            usage = Usage(
                input=counts.get("prompt_tokens") or 0,
                cached=details.get("cached_tokens") or 0,
                cache_write=details.get("cache_write_tokens") or 0,
                output=counts.get("completion_tokens") or 0,
            )
        return Completion(text, stop, data.get("model"), usage)
