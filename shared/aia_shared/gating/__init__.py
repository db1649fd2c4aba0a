"""Limits on an audit, for a release pipeline."""
