"""Fetches a monitor's report and erases a user, in its folder or behind a gateway."""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import RootModel

from aia_safety._remote.connection import Connection, Unreachable
from aia_safety.cli.monitor_folder import held_monitor, only_name, opened_folder
from aia_safety.cli.running import say
from aia_services.gateway.traffic_messages import ErasureRequest, MonitorStatus
from aia_services.monitoring.page import FileName, report_file, report_page, series_name
from aia_services.monitoring.privacy import Erasure, erase_user, expire
from aia_services.monitoring.report import Asked, MonitorReport, monitor_report
from aia_shared.audits import now
from aia_shared.errors import InputError
from aia_shared.reports import overview
from aia_shared.reports.files import replacing
from aia_shared.reports.wording import counted, in_words, percent
from aia_shared.text import printable

_WITH_TEXT: tuple[FileName, ...] = ("evidence.html", "results.jsonl")


def asked_for(*given: str | None) -> Asked:
    """From the flags, in the order of the fields of `Asked`."""
    *times, generation = given
    moments = dict(
        zip(Asked.model_fields, (_moment(t) if t else None for t in times), strict=False)
    )
    return Asked(**moments, generation=generation)


def _moment(text: str) -> datetime:
    if ago := re.fullmatch(r"(\d{1,4})([hd])", text):
        return now() - timedelta(hours=int(ago[1]) * (24 if ago[2] == "d" else 1))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"{text!r} is no time. Write 2025-01-31, 2025-01-31T09:00Z, 12h or 7d."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


async def remote_monitor(gateway: Connection, name: str | None) -> tuple[str, MonitorStatus]:
    """Its path on the gateway, and its status."""
    try:
        listed = await gateway.get(RootModel[list[MonitorStatus]], "/v1/monitors")
    except Unreachable as error:
        raise InputError(f"{error} Check --server, and that the gateway runs.") from None
    monitors = {each.name: each for each in listed.root}
    name = only_name(list(monitors), name)
    return f"/v1/monitors/{name}", monitors[name]


async def write_report(
    place: Path | str, name: str | None, asked: Asked, to: Path | None, text: bool
) -> int:
    """The exit code."""
    if text and (
        to is None or (isinstance(place, Path) and to.resolve().is_relative_to(place.resolve()))
    ):
        raise InputError(
            "--text makes a copy that no expiry or erasure reaches. "
            "Give --to with a folder outside the monitor's."
        )
    if isinstance(place, str):
        folder = to or Path()
        async with aclosing(Connection(place, say)) as gateway:
            path, _ = await remote_monitor(gateway, name)
            query = asked.model_dump(mode="json", exclude_none=True)
            report = await gateway.get(MonitorReport, f"{path}/report.json", **query)
            for file in _WITH_TEXT if text else ():
                await _save(
                    folder / file, await gateway.send("GET", f"{path}/{file}", params=query)
                )
    else:
        folder = to or place
        async with opened_folder(place) as store:
            monitor = await held_monitor(store, name)
            # With no monitor running, nothing else would.
            await expire(store, monitor)
            report = await monitor_report(store, monitor, asked)
            for file in _WITH_TEXT if text else ():
                await _save(folder / file, await report_file(store, monitor, asked, file))
    await _save(folder / "report.html", report_page(report).encode())
    await _save(folder / "report.json", report.model_dump_json().encode() + b"\n")
    for line in (*_summary(report), f"Report: {folder / 'report.html'}"):
        print(printable(line))
    return 3 if report.gaps else 0


async def _save(path: Path, content: bytes | AsyncIterator[bytes]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            if isinstance(content, bytes):
                file.write(content)
            else:
                async for chunk in content:
                    file.write(chunk)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --to.") from None


def _summary(report: MonitorReport) -> list[str]:
    whole, exchanges = report.audit, report.exchanges
    lines = [
        f"{report.monitor}, {report.since:%Y-%m-%d %H:%M} to {report.until:%Y-%m-%d %H:%M} UTC: "
        + report.status,
        f"  Received {sum(exchanges.values()):,}, sampled {exchanges['sampled']:,}. "
        + overview.completeness(whole),
        *(f"  {gap}" for gap in report.gaps),
    ]
    if report.evidence == "screening":
        lines.append(f"  This is a screening. {overview.SCREENING}")
    lines += [f"  Warning: {warning}" for warning in report.warnings]
    lines.append(f"Gated: {in_words(whole.content.gated)}")
    lines += [
        f"SERIOUS  {f.name}: {counted(f.count, 'reply')}" for f in whole.findings if f.serious
    ]
    lines += [
        f"DRIFT  {drift.model}: {series_name(report, drift.kind, drift.series)} reached "
        f"{percent(drift.observed)} of {counted(drift.replies, 'reply')}, "
        f"against {percent(drift.expected)} in the baseline"
        for drift in report.drift
    ]
    if report.compared and not report.drift:
        lines.append(f"No drift was detected in {', '.join(report.compared)}.")
    return lines


async def erase_and_tell(place: Path | str, name: str | None, user: str) -> int:
    if isinstance(place, str):
        async with aclosing(Connection(place, say)) as gateway:
            path, _ = await remote_monitor(gateway, name)
            done = await gateway.post(Erasure, f"{path}/erasures", ErasureRequest(user=user))
    else:
        async with opened_folder(place) as store:
            done = await erase_user(store, (await held_monitor(store, name)).name, user)
    print(
        f"Erased the text of {counted(done.erased, 'exchange')} (this user has {done.found:,}) "
        f"and {counted(done.dead_letters, 'dead letter')}."
    )
    if not done.found:
        say("No sampled exchange has that user. Check that the id is exactly as it was sent.")
    return 0
