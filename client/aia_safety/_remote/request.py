"""From the options of `aia audit` to a submission. Input is checked before any of it is sent."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aia_safety._audit.prepare import read_input
from aia_safety._audit.settings import Settings, read_settings
from aia_safety._remote.connection import Connection
from aia_services.gateway.messages import MAX_BATCH_ROWS, Choices, RowIn, Submission
from aia_shared.errors import InputError
from aia_shared.framework import Framework, load_framework
from aia_shared.framework.load import bundled_frameworks
from aia_shared.readers import resolve_label
from aia_shared.rows import Row
from aia_shared.sources import Input
from aia_shared.yamlfile import read_text, validated

# Settings that only the gateway's operator may choose, as the user wrote them.
_OPERATOR_SETTINGS = {
    "target_url": "--target-url",
    "judge_url": "--judge-url",
    "exemplars": "--exemplars",
    "model_dir": "--model-dir",
    "thresholds": "--thresholds",
    "timeout": "--timeout",
    "prices": "`prices`",
    "retry": "`retry`",
}
_BATCH = b'{"offset":%d,"rows":[%b]}'
_BATCH_FRAME_BYTES = 100


@dataclass(frozen=True)
class Request:
    submission: Submission
    # None: the gateway's own benchmark.
    input: Input | None
    body_bytes: int
    framework: Framework
    judge_labels: tuple[str, ...] = ()

    def batches(self) -> Iterator[bytes]:
        """Bodies that fit the gateway's limit."""
        room = self.body_bytes - _BATCH_FRAME_BYTES
        rows: list[bytes] = []
        offset = size = 0
        for number, row in enumerate(self.input.rows() if self.input else (), 1):
            sent = validated(RowIn, dict(row), f"Row {number}")
            encoded = sent.model_dump_json(exclude_defaults=True).encode()
            if len(encoded) > room:
                raise InputError(
                    f"Row {number} is over the gateway's limit of {self.body_bytes:,} bytes. "
                    "Remove it, or ask the operator to raise limits.body_bytes."
                )
            if len(rows) == MAX_BATCH_ROWS or size + len(encoded) > room:
                yield _BATCH % (offset, b",".join(rows))
                rows, offset, size = [], offset + len(rows), 0
            rows.append(encoded)
            size += len(encoded) + 1
        if rows:
            yield _BATCH % (offset, b",".join(rows))


def remote_settings(options: Mapping[str, Any]) -> Settings:
    settings = read_settings(options)
    given = settings.model_fields_set
    refused = [flag for name, flag in _OPERATOR_SETTINGS.items() if name in given]
    if isinstance(settings.cache, Path):
        refused.append("--cache")
    if refused:
        raise InputError(
            "With --server, the gateway's operator sets up targets, judges and frameworks. "
            f"Drop {', '.join(refused)}."
        )
    asking = {
        "--target": settings.target,
        "--prompts": settings.prompts,
        "--system-prompt": settings.system_prompt or settings.system_prompt_file,
        "--repeats": settings.repeats > 1,
    }
    if settings.replies and (unused := [flag for flag, value in asking.items() if value]):
        raise InputError(
            f"--replies judges replies that you already have. Drop {', '.join(unused)}."
        )
    if not settings.replies and not settings.target:
        raise InputError("Say what to audit: --target NAME, or --replies FILE.")
    return settings


async def prepare_request(settings: Settings, gateway: Connection) -> Request:
    choices, given = await gateway.get(Choices, "/v1/catalog"), settings.model_fields_set
    judges = settings.judge if "judge" in given else choices.default_judges
    chosen = settings.framework if "framework" in given else choices.default_framework
    framework_name = _named(chosen, choices.frameworks, "framework")
    file = settings.system_prompt_file
    system_prompt = read_text(file) if file else settings.system_prompt
    fields: dict[str, object] = {
        "name": settings.name,
        "target": settings.target and _named(settings.target, choices.targets, "target"),
        "system_prompt": (system_prompt or "").strip() or None,
        "judges": [_named(judge, choices.judges, "judge") for judge in judges],
        "framework": framework_name,
        "repeats": settings.repeats,
        "concurrency": settings.concurrency if "concurrency" in given else None,
        "budget": settings.budget,
        "cache": settings.cache,
        "redact": settings.redact,
    }
    framework = await gateway.get(Framework, f"/v1/frameworks/{framework_name}")
    rows = None
    if settings.replies or settings.prompts:
        rows = await asyncio.to_thread(read_input, settings, framework, bool(settings.replies))
        fields["upload"] = rows.source.model_dump(include={"rows", "name", "available", "skipped"})
    else:
        fields["limit"] = settings.limit
        # The benchmark has its own labels, but a mistyped one is an error here as it is locally.
        if settings.context:
            resolve_label(settings.context, "context", framework)
        if settings.sensitivity:
            resolve_label(settings.sensitivity, "sensitivity", framework)
    submission = validated(Submission, fields, "Options")
    labels = tuple(choices.judges[name] for name in submission.judges)
    request = Request(submission, rows, int(choices.limits["body_bytes"] or 0), framework, labels)
    await asyncio.to_thread(_check_rows_fit, request)
    return request


def expected_rows(request: Request, settings: Settings) -> Iterable[Row] | None:
    """The rows as the gateway will store them, or None if only the gateway can tell."""
    if settings.redact:
        return None
    if request.input:
        return request.input.rows()
    name = request.framework.name
    if name not in bundled_frameworks():
        return None
    ours = load_framework(name)
    if ours.benchmark_hash != request.framework.benchmark_hash:
        return None
    return read_input(settings.model_copy(update={"framework": name}), ours, False).rows()


def _check_rows_fit(request: Request) -> None:
    for _ in request.batches():
        pass


def _named(given: object, choices: Mapping[str, str], kind: str) -> str:
    if isinstance(given, str) and given in choices:
        return given
    known = f"Choose one of: {', '.join(choices)}" if choices else "It has none configured"
    raise InputError(f"With --server, --{kind} is the name of a {kind} on the gateway. {known}.")
