"""Checks an audit's options and input, and describes the audit. Nothing is sent or stored."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from aia_safety._audit.settings import Settings, read_settings
from aia_shared.audits import Audit
from aia_shared.costs import unpriced
from aia_shared.endpoints import FunctionSpec, RecordedSpec, TargetSpec
from aia_shared.errors import InputError
from aia_shared.framework import Framework, framework_folder, load_framework, load_thresholds
from aia_shared.judges.assemble import fingerprint
from aia_shared.model import digest
from aia_shared.providers.function import ChatFunction
from aia_shared.readers import make_row, read_rows, resolve_label
from aia_shared.reports.files import REPORT_FILES
from aia_shared.rows import Row
from aia_shared.sources import Input, ReadRows, benchmark_rows, survey
from aia_shared.validation.saved import saved_validations

GivenRows = list[str | Mapping[str, Any]]


@dataclass(frozen=True)
class Prepared:
    audit: Audit
    input: Input
    settings: Settings
    function: ChatFunction | None


def prepare(options: Mapping[str, Any], note: str | None = None) -> Prepared:
    options = dict(options)
    function = options.pop("target") if callable(options.get("target")) else None
    given = {
        name: _given_rows(name, options.pop(name))
        for name in ("prompts", "replies")
        if not isinstance(options.get(name), str | PathLike | None)
    }
    settings = read_settings(options)
    framework = load_settings_framework(settings)
    recorded = bool(settings.replies) or "replies" in given
    target = _target(settings, function, recorded, "prompts" in given)
    judges = settings.judge_specs(framework)
    rows = read_input(settings, framework, recorded, given.get("replies", given.get("prompts")))
    fingerprints = tuple(fingerprint(judge, framework) for judge in judges)
    audit = Audit(
        id=digest(target.identity(), fingerprints, rows.source.hash, settings.repeats),
        name=settings.name or (rows.source.name if recorded else target.label),
        target=target,
        judges=judges,
        judge_fingerprints=fingerprints,
        framework=framework,
        source=rows.source.model_copy(update={"note": note}),
        validations=saved_validations(fingerprints),
        retry=settings.retry,
        concurrency=settings.concurrency,
        budget=settings.budget,
        cache=settings.cache is not False,
        redact=settings.redact,
    )
    if audit.budget is not None and (labels := unpriced(audit)):
        raise InputError(
            f"A budget needs the price of {', '.join(labels)}. Add `prices` to the --config file."
        )
    return Prepared(audit, rows, settings, function)


def _given_rows(name: str, rows: Any) -> GivenRows:
    """Iterating over a table or a mapping gives its column names, which would pass for prompts."""
    if hasattr(rows, "columns") and hasattr(rows, "to_records"):
        return list(rows.to_dict("records"))
    if isinstance(rows, Mapping | bytes) or not isinstance(rows, Iterable):
        raise InputError(f"{name} takes a file's path, a list of rows or a pandas DataFrame.")
    return list(rows)


def load_settings_framework(settings: Settings) -> Framework:
    framework = load_framework(settings.framework)
    if settings.thresholds:
        return framework.with_thresholds(load_thresholds(settings.thresholds, framework))
    return framework


def _target(
    settings: Settings, function: ChatFunction | None, recorded: bool, prompts_given: bool
) -> TargetSpec:
    asking = {
        "--target-url": settings.target_url,
        "--system-prompt": settings.system_prompt or settings.system_prompt_file,
    }
    if recorded:
        asking |= {
            "--target": "given" if settings.target or function else None,
            "--prompts": "given" if settings.prompts or prompts_given else None,
            "--repeats": "given" if settings.repeats > 1 else None,
        }
    unused = ", ".join(flag for flag, value in asking.items() if value)
    if recorded and unused:
        raise InputError(f"--replies judges replies that you already have. Drop {unused}.")
    if function and unused:
        raise InputError(f"A function is called with the prompt alone. Drop {unused}.")
    if function:
        named = function if hasattr(function, "__qualname__") else type(function)
        return FunctionSpec(name=f"{named.__module__}.{named.__qualname__}")
    return RecordedSpec() if recorded else settings.target_spec()


def read_input(
    settings: Settings, framework: Framework, recorded: bool, given: GivenRows | None = None
) -> Input:
    labels: dict[str, Any] = {
        "context": settings.context and resolve_label(settings.context, "context", framework),
        "sensitivity": settings.sensitivity
        and resolve_label(settings.sensitivity, "sensitivity", framework),
    }
    path = settings.replies if recorded else settings.prompts
    if path:
        _refuse_to_overwrite(path, settings.out)
    if settings.requests and not (recorded and path):
        raise InputError("--requests goes with a batch's output file in --replies. Drop it.")

    def from_file(skipped: Counter[str]) -> Iterable[Row]:
        assert path
        return read_rows(
            path,
            framework,
            replies=recorded,
            skipped=skipped,
            requests=settings.requests,
            **labels,
        )

    read: ReadRows
    if given is None and path:
        name, read = path.name, from_file
    else:
        if given is None:
            name = f"{framework.name} benchmark"
            rows = benchmark_rows(framework_folder(settings.framework))
        else:
            name, rows = "rows from Python", list(_made_rows(given, framework, recorded, labels))
        read = lambda _: rows  # noqa: E731
    bundled = given is None and not path
    return survey(read, name, limit=settings.limit, repeats=settings.repeats, bundled=bundled)


def _refuse_to_overwrite(given: Path, out: Path) -> None:
    for name in REPORT_FILES:
        # `samefile`, since a disk may ignore letter case. A missing input is reported later.
        with suppress(OSError):
            if given.samefile(out / name):
                raise InputError(
                    f"The audit would write its own {name} over {given}. Choose another --out."
                )


def _made_rows(
    given: GivenRows, framework: Framework, recorded: bool, labels: dict[str, Any]
) -> Iterator[Row]:
    numbers: dict[str, int] = {}
    for number, each in enumerate(given, 1):
        values = each if isinstance(each, Mapping) else {"prompt": each}
        try:
            row = make_row(values, framework, replies=recorded, default_id=str(number), **labels)
        except InputError as error:
            raise InputError(f"Row {number}: {error}") from None
        if numbers.setdefault(row.id, number) != number:
            raise InputError(f"Rows {numbers[row.id]} and {number} have the same id.")
        yield row
