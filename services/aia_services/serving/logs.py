"""Makes every line of a service's log one JSON object, those of its libraries too."""

import logging
import time
from datetime import UTC, datetime

import orjson
from structlog.contextvars import bind_contextvars

from aia_shared.telemetry.logs import log_to_stderr

_REPEAT_AFTER_SECONDS = 10


class _LibraryLines(logging.StreamHandler):  # type: ignore[type-arg]
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service
        self._said_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        # A driver says several times a second that its server is away.
        place = record.pathname, record.lineno
        if time.monotonic() < self._said_at.get(place, float("-inf")) + _REPEAT_AFTER_SECONDS:
            return False
        self._said_at[place] = time.monotonic()
        return True

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "event": record.getMessage().partition("\n")[0][:300],
            "logger": record.name,
            "service": self._service,
            "level": record.levelname.lower(),
            "timestamp": datetime.fromtimestamp(record.created, UTC),
        }
        # The type alone: an exception's message could quote a conversation.
        if record.exc_info and record.exc_info[0]:
            line["error"] = record.exc_info[0].__name__
        return orjson.dumps(line, option=orjson.OPT_UTC_Z).decode()


def log_as(service: str, level: str) -> None:
    log_to_stderr(level)
    bind_contextvars(service=service)
    # Whatever our level: below a warning, the SDKs log whole requests.
    libraries = _LibraryLines(service)
    libraries.setLevel(logging.WARNING)
    logging.basicConfig(level=logging.WARNING, handlers=[libraries], force=True)
    logging.captureWarnings(True)
