"""Opens endpoints, once each. An SDK is imported only when it is used: that takes seconds."""

from aia_shared.endpoints import FunctionSpec, HttpSpec, ModelSpec, RetryPolicy
from aia_shared.errors import InputError
from aia_shared.providers.endpoint import Endpoint
from aia_shared.providers.function import ChatFunction, FunctionChatbot
from aia_shared.providers.transport import Transport
from aia_shared.telemetry import metrics

LiveSpec = ModelSpec | HttpSpec | FunctionSpec


class Endpoints:
    """Audits that name the same endpoint share it, and so share its limits."""

    def __init__(self, function: ChatFunction | None = None) -> None:
        self._function = function
        self._open: dict[tuple[str, RetryPolicy, int], Endpoint] = {}

    def get(self, spec: LiveSpec, policy: RetryPolicy, concurrency: int) -> Endpoint:
        # What is said to an endpoint does not make it another one.
        server = spec.model_dump_json(exclude={"system_prompt", "exemplars"})
        key = (server, policy, concurrency)
        if key not in self._open:
            try:
                transport = self._transport(spec, concurrency)
            except InputError:
                # Without its key it is as good as down, and an alert must be able to name it.
                metrics.mark_down(spec.label, policy.probe_interval)
                raise
            same = next((each for (other, *_), each in self._open.items() if other == server), None)
            self._open[key] = Endpoint(spec, transport, policy, concurrency, same)
        return self._open[key]

    def _transport(self, spec: LiveSpec, concurrency: int) -> Transport:
        if isinstance(spec, FunctionSpec):
            if self._function is None:
                raise InputError(f"{spec.label} can only be audited from its own Python program.")
            return FunctionChatbot(self._function, concurrency)
        if isinstance(spec, HttpSpec):
            from aia_shared.providers.http_chatbot import HttpChatbot

            return HttpChatbot(spec)
        if spec.kind == "anthropic":
            from aia_shared.providers.anthropic_messages import AnthropicMessages

            return AnthropicMessages(spec)
        from aia_shared.providers.openai_chat import OpenAIChat

        return OpenAIChat(spec)

    def halt(self) -> None:
        for endpoint in self._open.values():
            endpoint.halt()

    async def close(self) -> None:
        for endpoint in self._open.values():
            await endpoint.close()
