"""Delivers alerts at least once, signed as the Standard Webhooks specification describes."""

import asyncio
import base64
import binascii
import hmac
import time

import httpx

from aia_services.monitoring.alerts import OUTBOX
from aia_services.monitoring.config import WebhookConfig
from aia_shared.errors import InputError
from aia_shared.providers.secrets import Secrets
from aia_shared.store import Store
from aia_shared.telemetry.logs import get_logger

_ATTEMPTS, _DELIVERED, _FAILED = "webhook_attempt", "webhook_delivered", "webhook_failed"
KINDS = (_ATTEMPTS, _DELIVERED, _FAILED)
# The waits double from the first to the longest, and add up to about a day.
FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS, MOST_ATTEMPTS = 15.0, 3600.0, 32
_TIMEOUT_SECONDS = 10
_AT_ONCE = 20

log = get_logger()


def signature(secret: str, id: str, timestamp: int, body: bytes) -> str:
    key = secret.encode()
    if secret.startswith("whsec_"):
        try:
            key = base64.b64decode(secret.removeprefix("whsec_") + "==")
        except binascii.Error:
            raise InputError("The webhook's secret is not base64 after `whsec_`.") from None
    signed = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(signed).decode()}"


async def undelivered(store: Store, monitor: str) -> dict[str, int]:
    kinds = {"waiting": OUTBOX, "failed": _FAILED}
    return {
        state: sum([1 async for _ in store.documents(kind, f"{monitor}/")])
        for state, kind in kinds.items()
    }


def address_and_secret(monitor: str, webhook: WebhookConfig) -> tuple[str, str]:
    secrets = Secrets(f"The webhook of the monitor {monitor}")
    secret, url = secrets.read(webhook.secret_env), secrets.fill(webhook.url)
    signature(secret, "", 0, b"")  # An unusable secret must not use up attempts.
    return url, secret


async def deliver_due(store: Store, monitor: str, webhook: WebhookConfig) -> None:
    """Raises InputError without the secret. Alerts then wait: none is sent unsigned."""
    url, secret = address_and_secret(monitor, webhook)
    claimed: list[tuple[str, bytes]] = []
    async for key, body in store.documents(OUTBOX, f"{monitor}/"):
        if await _claim(store, key):
            claimed.append((key, body))
        if len(claimed) == _AT_ONCE:
            await _send_all(store, url, secret, claimed)
            claimed = []
    if claimed:
        await _send_all(store, url, secret, claimed)


async def _claim(store: Store, key: str) -> bool:
    """Whether an attempt is due, and this replica is the one to make it."""
    if await store.get_document(_DELIVERED, key) is not None:
        await store.delete_document(OUTBOX, key)
        return False
    made = [float(at) async for _, at in store.documents(_ATTEMPTS, f"{key}/")]
    if made:
        wait = min(FIRST_WAIT_SECONDS * 2 ** (len(made) - 1), _LONGEST_WAIT_SECONDS)
        if time.time() < made[-1] + wait:
            return False
    if len(made) >= MOST_ATTEMPTS:
        await store.put_document(_FAILED, key, b"1")
        await store.delete_document(OUTBOX, key)
        log.error("webhook given up", alert=key)
        return False
    ours = f"{time.time_ns()}e-9".encode()
    return await store.put_document(_ATTEMPTS, f"{key}/{len(made):03d}", ours) == ours


async def _send_all(store: Store, url: str, secret: str, alerts: list[tuple[str, bytes]]) -> None:
    async with httpx.AsyncClient(timeout=_TIMEOUT_SECONDS) as client:
        problems = await asyncio.gather(*(_send(client, url, secret, *each) for each in alerts))
    for (key, _), problem in zip(alerts, problems, strict=True):
        if problem:
            log.warning("webhook not delivered", alert=key, problem=problem)
        else:
            await store.put_document(_DELIVERED, key, b"1")
            await store.delete_document(OUTBOX, key)


async def _send(
    client: httpx.AsyncClient, url: str, secret: str, key: str, body: bytes
) -> str | None:
    """What went wrong, without the address: that may be a secret. Redirects are not followed."""
    id, timestamp = key.partition("/")[2], int(time.time())
    headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(secret, id, timestamp, body),
    }
    try:
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            return None if response.is_success else f"status {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        return type(error).__name__
