"""Runs an audit on a gateway, and brings it back as an output folder."""
