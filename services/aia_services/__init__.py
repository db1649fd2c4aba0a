"""The five services and their runtime. Internal: the public import is `aia_safety`."""
