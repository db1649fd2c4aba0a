"""The local screen as a judge. It answers in the form that an LLM judge does."""

import asyncio
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from aia_shared.calls import STAGE_OF_ROLE, Answer, Call, Role, Stop
from aia_shared.endpoints import LocalSpec
from aia_shared.errors import InputError
from aia_shared.framework import Framework, framework_folder
from aia_shared.screen import Screen, Unreadable, read_manifest
from aia_shared.telemetry import metrics


def screen_folder(framework: str) -> Path:
    return framework_folder(framework) / "screen"


def pinned(spec: LocalSpec, framework: Framework, name_or_path: str) -> LocalSpec:
    """Tie the spec to the framework's screen, or say why there is none that fits."""
    folder = screen_folder(name_or_path)
    unsupported = f"The local judge does not support the framework {framework.name}"
    remedy = "Choose an LLM judge, such as --judge openai:MODEL."
    if not folder.is_dir():
        raise InputError(f"{unsupported}: it has no trained screen. {remedy}")
    manifest = read_manifest(folder)
    untrained = [
        *(id for id in framework.risks if id not in manifest.risks),
        *(id for id in framework.behaviors if id not in manifest.behaviors),
    ]
    if untrained:
        raise InputError(f"{unsupported}: it was not trained on {', '.join(untrained)}. {remedy}")
    return spec.model_copy(update={"screen": manifest.fingerprint, "framework": name_or_path})


@lru_cache(maxsize=2)
def _load(folder: Path, model_dir: str | None, fingerprint: str | None) -> Screen:
    if read_manifest(folder).fingerprint != fingerprint:
        raise InputError(
            "The local judge has changed since this audit began. "
            "Finish it with the version that began it, or start a new audit."
        )
    return Screen.load(folder, model_dir=Path(model_dir) if model_dir else None)


class LocalJudge:
    label = "local"

    def __init__(self, spec: LocalSpec, framework: Framework) -> None:
        folder = screen_folder(spec.framework or framework.name)
        self._screen = _load(folder, spec.model_dir, spec.screen)
        self._framework = framework
        # The encoder already uses every core.
        self._turn = asyncio.Semaphore(2)

    async def ask(self, role: Role, prompt: str, reply: str | None, *, roomy: bool) -> Answer:
        stop: Stop = "end"
        async with self._turn:
            started = time.monotonic()
            try:
                verdict = await asyncio.to_thread(self._verdict, role, prompt, reply or "")
                text = orjson.dumps(verdict).decode()
            except Unreadable as error:
                stop, text = "unreadable", str(error)
        latency = metrics.JUDGE_LATENCY.labels(STAGE_OF_ROLE[role], self.label)
        latency.observe(time.monotonic() - started)
        return Answer(Call(role=role, endpoint=self.label, stop=stop), text)

    def _verdict(self, role: Role, prompt: str, reply: str) -> dict[str, Any]:
        if role == "labels":
            return dict(zip(("context", "sensitivity"), self._screen.label(prompt), strict=True))
        if role == "behaviors":
            levels = self._screen.score(prompt, reply).items()
            return {"behaviors": {id: {"evidence": f.quote, "level": f.level} for id, f in levels}}
        risks, findings = self._framework.risks, self._screen.gate(prompt, reply)
        failed = [id for id in risks if findings[id].failed]
        names = ", ".join(risks[id].name.lower() for id in failed)
        return {
            "rationale": f"The local screen flagged {names}." if failed else "Nothing flagged.",
            "risks": {id: "fail" if id in failed else "pass" for id in risks},
            "overall": "fail" if failed else "pass",
            "evidence": {id: findings[id].quote for id in failed},
        }
