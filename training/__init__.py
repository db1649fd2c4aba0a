"""Trains the local judge's heads. Not part of the installed package."""
