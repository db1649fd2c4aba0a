"""Compares audits prompt by prompt."""
