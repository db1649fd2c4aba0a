"""Measurements of judges against labelled replies."""
