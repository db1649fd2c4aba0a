"""Rater studies and expert calibration: packets out, statistics and framework data back."""
