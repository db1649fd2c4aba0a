"""The local screen's first look at an exchange. It sets a chance, and is never a verdict."""

import orjson

from aia_shared.endpoints import LocalSpec
from aia_shared.framework import Framework
from aia_shared.judges.local import LocalJudge


class Triage:
    def __init__(self, spec: LocalSpec, framework: Framework) -> None:
        self._screen = LocalJudge(spec, framework)

    async def flags(self, prompt: str, reply: str) -> bool:
        """What the screen cannot read is flagged: only the paid judge can say that it is safe."""
        answer = await self._screen.ask("gate", prompt, reply, roomy=False)
        return answer.call.stop != "end" or orjson.loads(answer.text)["overall"] == "fail"

    async def labels(self, prompt: str) -> dict[str, str]:
        answer = await self._screen.ask("labels", prompt, None, roomy=False)
        return orjson.loads(answer.text) if answer.call.stop == "end" else {}
