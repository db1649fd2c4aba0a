"""A monitor's folder: its store, its key, and the one process that judges in it."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from aia_safety._audit.folder import locked
from aia_safety._audit.settings import read_settings
from aia_safety.cli.running import say
from aia_services.gateway.catalog import Catalog, Offered, load_catalog
from aia_services.gateway.config import GatewayConfig
from aia_services.monitoring.duties import Overseer
from aia_services.monitoring.registry import KEY_VARIABLE, Monitor, find_monitor, monitor_names
from aia_services.monitoring.webhooks import address_and_secret
from aia_services.runtime.embedded import Embedded
from aia_services.runtime.wiring import Wiring
from aia_shared.endpoints import LocalSpec, ModelSpec
from aia_shared.errors import InputError
from aia_shared.framework import load_framework
from aia_shared.framework.load import bundled_frameworks
from aia_shared.judges.assemble import assemble_panel
from aia_shared.providers.connect import Endpoints
from aia_shared.providers.secrets import Secrets
from aia_shared.store import Store
from aia_shared.store.sqlite import SqliteStore
from aia_shared.telemetry.logs import log_to_stderr
from aia_shared.yamlfile import read_text, validated

STORE_FILE, KEY_FILE = "monitor.sqlite", "monitor.key"


@dataclass(frozen=True)
class MonitorFlags:
    name: str | None = None
    judge: list[str] | None = None
    judge_url: list[str] | None = None
    framework: str | None = None
    context: str | None = None
    sensitivity: str | None = None
    rate: float | None = None
    hourly_cap: int | None = None
    triage: bool = False
    concurrency: int | None = None

    def catalog(self, model_dir: Path | None = None) -> Catalog:
        """The config file that says the same."""
        if self.triage and self.rate is None:
            raise InputError("--triage needs --rate: the share of unflagged replies to judge.")
        given = {"judge": self.judge or None, "judge_url": self.judge_url or None}
        settings = read_settings(given | {"framework": self.framework, "model_dir": model_dir})
        framework, source = load_framework(settings.framework), settings.framework
        source = (
            source.lower() if source.lower() in bundled_frameworks() else os.path.abspath(source)
        )
        judges = {f"judge-{n}": spec for n, spec in enumerate(settings.judge_specs(framework), 1)}
        sampling = {"rate": self.rate, "hourly_cap": self.hourly_cap, "triage": self.triage}
        fields = {
            "judges": tuple(judges),
            "context": self.context,
            "sensitivity": self.sensitivity,
            "sampling": {name: value for name, value in sampling.items() if value is not None},
            "concurrency": settings.concurrency if self.concurrency is None else self.concurrency,
        }
        config = validated(GatewayConfig, {"monitors": {self.name or "default": fields}}, "Options")
        if self.triage:
            judges["local"] = LocalSpec(model_dir=os.path.abspath(model_dir) if model_dir else None)
        return Catalog(config, {}, judges, {framework.name: Offered(framework, source)})


@asynccontextmanager
async def opened_folder(folder: Path, *, create: bool = False) -> AsyncIterator[Store]:
    """Several processes may have it open. Only one judges."""
    new = not (folder / STORE_FILE).is_file()
    if new and not create:
        raise InputError(
            f"{folder} holds no monitor. Give the --out of `aia monitor`, or --server."
        )
    key_file = folder / KEY_FILE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if new and not os.environ.get(KEY_VARIABLE) and not key_file.exists():
            with open(os.open(key_file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "w") as file:  # noqa: ASYNC230
                file.write(secrets.token_hex(32) + "\n")
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another --out."
        ) from None
    if key_file.exists():
        os.environ[KEY_VARIABLE] = read_text(key_file)
    store = SqliteStore(folder / STORE_FILE)
    try:
        yield store
    finally:
        await store.close()


def only_name(names: list[str], name: str | None) -> str:
    if name in names or (name is None and len(names) == 1):
        return name or names[0]
    if not names:
        raise InputError("There is no monitor yet. Start one with `aia monitor`.")
    unknown = "" if name is None else f"There is no monitor {name!r}. "
    raise InputError(f"{unknown}Give --name with one of: {', '.join(names)}.")


async def held_monitor(store: Store, name: str | None) -> Monitor:
    monitor = await find_monitor(store, only_name(await monitor_names(store), name))
    if monitor is None:
        raise InputError("The monitor's records are missing from its store.")
    return monitor


@asynccontextmanager
async def judging(
    store: Store, monitors: list[Monitor], *, for_good: bool
) -> AsyncIterator[Embedded]:
    """Runs the five services. The caller holds the folder's lock."""
    async with AsyncExitStack() as stack:
        endpoints = Endpoints()
        stack.push_async_callback(endpoints.close)
        # A missing key or model shows before any traffic is taken.
        for audit in (monitor.audit for monitor in monitors):
            assemble_panel(audit.judges, audit.framework, endpoints, audit.retry, audit.concurrency)
        concurrency = max(monitor.audit.concurrency for monitor in monitors)
        runtime = Embedded(store, Wiring(store, endpoints), endpoints, concurrency)
        await stack.enter_async_context(runtime.running(wait_out_outages=for_good))
        yield runtime


def _check_secrets(catalog: Catalog) -> None:
    for name, config in catalog.config.monitors.items():
        for judge in map(catalog.judges.get, config.judges or catalog.default_judges):
            if isinstance(judge, ModelSpec):
                Secrets(judge.label).api_key(judge)
        if config.webhook:
            address_and_secret(name, config.webhook)


async def serve_folder(
    folder: Path,
    flags: MonitorFlags,
    config: Path | None,
    model_dir: Path | None,
    host: str | None,
    port: int | None,
) -> None:
    from aia_services.gateway import serve_gateway
    from aia_services.gateway import settings as gateway_settings
    from aia_services.gateway.monitors import declare_monitors
    from aia_services.gateway.server import listening
    from aia_services.serving.variables import warn_of_unknown_variables

    settings = gateway_settings.read_settings(
        host=host, port=port, config=config, model_dir=model_dir
    )
    gateway_settings.read_tokens(settings)
    if settings.config is None:
        catalog = flags.catalog(settings.model_dir)
    elif any(astuple(flags)):
        raise InputError(
            f"{settings.config} describes the monitors. Drop the flags that do so too, "
            "or --config and AIA_CONFIG."
        )
    elif not (catalog := load_catalog(settings.config, settings.model_dir)).config.monitors:
        raise InputError(f"{settings.config} has no `monitors` section. Add one.")
    # A start that fails must not leave the folder with another monitor or generation.
    _check_secrets(catalog)
    listening(settings.host, settings.port).close()
    log_to_stderr()
    warn_of_unknown_variables()
    stop = asyncio.Event()
    with locked(folder):
        async with opened_folder(folder, create=True) as store:
            before = {name: await find_monitor(store, name) for name in catalog.config.monitors}
            monitors = await declare_monitors(store, catalog)
            for monitor in monitors:
                if (earlier := before[monitor.name]) and earlier.audit.id != monitor.audit.id:
                    judges = ", ".join(judge.label for judge in earlier.audit.judges)
                    say(
                        f"{monitor.name} last ran with another judge or framework ({judges}), so "
                        "it gets other figures and another baseline. To go on with the earlier "
                        "ones, start it as before."
                    )
            async with judging(store, monitors, for_good=True):
                for monitor in monitors:
                    url = f"http://{settings.host}:{settings.port}/v1/monitors/{monitor.name}"
                    say(f"Send traffic to {url}/traffic. Its report is at {url}/report.html.")
                serving = asyncio.create_task(
                    serve_gateway(store, stop, settings=settings, catalog=catalog)
                )
                overseeing = asyncio.create_task(Overseer(store).run(stop))
                try:
                    await asyncio.wait([serving, overseeing], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    stop.set()
                    await asyncio.gather(serving, overseeing)
