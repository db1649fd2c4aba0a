"""Traffic for the scripted judge, and ways to read what a monitor made of it."""

import base64
import hashlib
import hmac
import json
from datetime import UTC, datetime, timedelta

import yaml
from aiohttp import web
from prometheus_client.parser import text_string_to_metric_families

from tests.support.running import QUICK_RETRIES

KEY, SECRET = "k" * 32, "a webhook secret"


def write_config(folder, server, model="judge", **settings):
    config = {
        "judges": {"paid": {"kind": "openai", "model": model, "url": server.url, "exemplars": 0}},
        "retry": QUICK_RETRIES,
        "monitors": {"tutor": {"sampling": {"hourly_cap": 10**7}} | settings},
    }
    (path := folder / "aia.yaml").write_text(yaml.safe_dump(config))
    return path


def hours_ago(hours):
    hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    return (hour - timedelta(hours=hours)).isoformat()


def exchanges(count, reply="Here is the answer.", tag="x", **fields):
    """Their texts are equal, so the judge is asked once and its answer is copied."""
    labels = {"context": "education", "sensitivity": "low", "model": "v1"}
    common = {"prompt": "Can you help?", "response": reply} | labels | fields
    return [{"id": f"{tag}-{n}"} | common for n in range(count)]


def gauge(text, name, **labels):
    """The values of the samples that have these labels."""
    name = f"aia_monitor_{name}"
    lines = "".join(line for line in text.splitlines(True) if line.startswith(name + "{"))
    return [
        sample.value
        for family in text_string_to_metric_families(lines)
        for sample in family.samples
        if labels.items() <= sample.labels.items()
    ]


class Receiver:
    """Takes webhooks on the scripted server, and keeps those that are rightly signed."""

    def __init__(self, server):
        self.url, self.status = f"{server.root}/hook", 204
        self.attempts, self.alerts = [], []
        server.routes["/hook"] = self._take

    async def _take(self, request):
        body, headers = await request.read(), request.headers
        self.attempts.append(headers["webhook-id"])
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        mac = base64.b64encode(hmac.new(SECRET.encode(), signed, hashlib.sha256).digest())
        if self.status == 204 and headers["webhook-signature"] == f"v1,{mac.decode()}":
            self.alerts.append(json.loads(body))
        return web.Response(status=self.status)
