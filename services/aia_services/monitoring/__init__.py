"""Continuous monitoring: production traffic becomes the items of an audit that never ends."""

from aia_services.monitoring.duties import run_duties

__all__ = ["run_duties"]
