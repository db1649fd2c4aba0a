"""The platform: each service as a process of its own, on Kafka and MongoDB."""

from aia_services.serving.connections import open_bus, open_store, set_up
from aia_services.serving.settings import PlatformSettings, read_settings

__all__ = ["PlatformSettings", "open_bus", "open_store", "read_settings", "set_up"]
