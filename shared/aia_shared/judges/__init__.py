"""Judges: what they are asked, how their answers are read, and how a panel decides."""
