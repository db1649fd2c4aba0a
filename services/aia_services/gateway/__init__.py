"""The HTTP door to either runtime. It needs only a store: a feeder elsewhere releases items."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aia_services.gateway.server import serve_gateway

__all__ = ["serve_gateway"]


def __getattr__(name: str) -> Any:
    # The command line imports this package's message models, and must not wait for FastAPI.
    if name == "serve_gateway":
        from aia_services.gateway.server import serve_gateway

        return serve_gateway
    raise AttributeError(name)
