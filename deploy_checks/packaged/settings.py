"""The variables that each command of the platform reads."""

from aia_services.gateway.settings import GatewaySettings
from aia_services.monitoring.registry import KEY_VARIABLE
from aia_services.serving import PlatformSettings


def unread(service, variables):
    """The services ignore a misspelt variable, so starting them would not show it."""
    fields = set(PlatformSettings.model_fields)
    if service == "gateway":
        fields = {"log_level", "mongo_url", "mongo_database", *GatewaySettings.model_fields}
    read = {KEY_VARIABLE, *(f"AIA_{field.upper()}" for field in fields)}
    return set(variables) - read
