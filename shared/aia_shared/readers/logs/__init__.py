"""Chat logs, recognised by their shape and read as one row per reply."""
