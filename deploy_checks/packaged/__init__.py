"""Runs what the Dockerfile, the Compose file and the chart describe, with no container engine."""
