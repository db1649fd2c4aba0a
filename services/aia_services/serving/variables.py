"""Knows every AIA_ variable, so that a misspelt one does not go unnoticed."""

import os
import re
from difflib import get_close_matches

from aia_services.gateway.settings import GatewaySettings
from aia_services.serving.settings import PlatformSettings
from aia_shared.telemetry.logs import get_logger

_PREFIX = "AIA_"
_OTHERS = (
    "AIA_HOME",
    "AIA_JUDGE_API_KEY",
    "AIA_MONITOR_KEY",
    "AIA_SERVER_WAIT_SECONDS",
    "AIA_TARGET_API_KEY",
    "AIA_TOKEN",
    "AIA_WEBHOOK_SECRET",
)
_FIELDS = (*PlatformSettings.model_fields, *GatewaySettings.model_fields)
KNOWN = frozenset({*_OTHERS, *(_PREFIX + name.upper() for name in _FIELDS)})
# Kubernetes sets these for every Service whose name starts with aia.
_INJECTED = re.compile(r"_SERVICE_(HOST|PORT)|_PORT_\d+_(TCP|UDP)")

log = get_logger()


def unknown_variables() -> dict[str, str]:
    """Each with the nearest real one."""
    return {
        name: get_close_matches(name, KNOWN, n=1, cutoff=0)[0]
        for name, value in sorted(os.environ.items())
        if name.startswith(_PREFIX) and name.upper() not in KNOWN
        if not (_INJECTED.search(name) or (name.endswith("_PORT") and value.startswith("tcp://")))
    }


def warn_of_unknown_variables() -> None:
    """No error: a config file may name a variable of the operator's own for a key."""
    for name, nearest in unknown_variables().items():
        log.warning("this variable is no setting", variable=name, nearest=nearest)
