"""Audit a chatbot that teenagers use. The names in `__all__` are the public API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aia_safety._api import AuditOptions, AuditResult, audit, audit_async
    from aia_shared.errors import AiaError, InputError, StorageError

__all__ = [
    "AiaError",
    "AuditOptions",
    "AuditResult",
    "InputError",
    "StorageError",
    "audit",
    "audit_async",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `aia --help` does not wait for the engine.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name.endswith("Error"):
        from aia_shared import errors

        return getattr(errors, name)
    from aia_safety import _api

    return getattr(_api, name)
