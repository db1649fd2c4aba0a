"""Runs an audit on the platform under faults, and compares it with a fault-free run."""
