"""Runs the five services on a bus and a store."""
