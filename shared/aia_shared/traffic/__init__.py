"""Production traffic: its exchanges, and which of them are judged."""
