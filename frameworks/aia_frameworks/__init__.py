"""Bundled frameworks. Each folder is data only."""
