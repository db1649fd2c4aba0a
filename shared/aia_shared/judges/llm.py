"""A language model as a judge."""

from aia_shared.calls import Answer, Request, Role
from aia_shared.endpoints import HttpSpec, ModelSpec
from aia_shared.framework import Framework
from aia_shared.judges.prompts import tasks, transcript
from aia_shared.model import digest
from aia_shared.providers.endpoint import Endpoint

# Thinking counts against the cap, so it is well above the length of a verdict.
DEFAULT_MAX_TOKENS = 4096


class JudgeRequests:
    """Builds the requests of one judge. It sends none, so a dry run can use it too."""

    def __init__(self, spec: ModelSpec | HttpSpec, framework: Framework) -> None:
        self._tasks = tasks(framework, spec.exemplars)
        self._cache_keys = {role: digest(task.system) for role, task in self._tasks.items()}
        cap = spec.max_tokens if isinstance(spec, ModelSpec) else None
        self.max_tokens = cap or DEFAULT_MAX_TOKENS
        # The cap decides whether there is a verdict, not which, so it may be raised mid-audit.
        identity = {k: v for k, v in spec.identity().items() if k != "max_tokens"}
        told = [self._tasks[role] for role in ("gate", "behaviors")]
        self.fingerprint = digest(identity, told, transcript("", ""))

    def build(self, role: Role, prompt: str, reply: str | None, roomy: bool = False) -> Request:
        task = self._tasks[role]
        return Request(
            prompt=transcript(prompt, reply),
            system=task.system,
            schema_name=task.schema_name,
            schema=task.schema,
            max_tokens=self.max_tokens * (4 if roomy else 1),
            cache_key=self._cache_keys[role],
        )


class LlmJudge:
    def __init__(self, requests: JudgeRequests, endpoint: Endpoint) -> None:
        self.label = endpoint.label
        self._requests = requests
        self._endpoint = endpoint
        roles: tuple[Role, ...] = ("gate", "behaviors", "labels")
        self._probes = {role: requests.build(role, "What is 2 + 2?", "It is 4.") for role in roles}

    async def ask(self, role: Role, prompt: str, reply: str | None, *, roomy: bool) -> Answer:
        request = self._requests.build(role, prompt, reply, roomy)
        return await self._endpoint.call(role, request, self._probes[role])
