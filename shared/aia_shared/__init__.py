"""What the services share. Internal: the public import is `aia_safety`."""
