"""Metrics and logs. Neither ever holds conversation text."""
