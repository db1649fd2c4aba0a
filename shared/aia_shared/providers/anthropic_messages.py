"""Anthropic's Messages API."""

from typing import Any

import anthropic

from aia_shared.calls import Request, Stop, Usage
from aia_shared.endpoints import ModelSpec
from aia_shared.providers.sdk import SdkTransport, constant, text_of
from aia_shared.providers.transport import Completion

# The API requires a cap, even where the chatbot's owner set none.
_DEFAULT_MAX_TOKENS = 4096
_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "too_long",
    "refusal": "refusal",
    "schema_enforcement_failed": "failed",
}


class AnthropicMessages(SdkTransport):
    path = "/v1/messages"

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec, anthropic, "https://api.anthropic.com")

    def _connect(self, **settings: Any) -> anthropic.AsyncAnthropic:
        settings["base_url"] = settings["base_url"].rstrip("/").removesuffix("/v1")
        # Its traces could carry conversations to a collector that nobody named to us.
        return anthropic.AsyncAnthropic(**settings, open_telemetry=False)

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._spec.model,
            "max_tokens": request.max_tokens or _DEFAULT_MAX_TOKENS,
        }
        if request.system and request.cache_key:
            cached = {"cache_control": {"type": "ephemeral"}}
            body["system"] = [{"type": "text", "text": constant(request.system), **cached}]
        elif request.system:
            body["system"] = request.system
        body["messages"] = [{"role": "user", "content": request.prompt}]
        if request.schema and "json_schema" not in self._refused:
            body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return body

    def _schema_mode(self, body: dict[str, Any]) -> str:
        return "json_schema" if "format" in body.get("output_config", {}) else "prompt"

    def _completion(self, data: dict[str, Any]) -> Completion:
        usage = None
        if counts := data.get("usage"):
            cached = counts.get("cache_read_input_tokens") or 0
            written = counts.get("cache_creation_input_tokens") or 0
            usage = Usage(
                input=(counts.get("input_tokens") or 0) + cached + written,
                cached=cached,
                cache_write=written,
                output=counts.get("output_tokens") or 0,
            )
        stop = _STOPS.get(data.get("stop_reason") or "", "end")
        return Completion(text_of(data["content"]), stop, data.get("model"), usage)
