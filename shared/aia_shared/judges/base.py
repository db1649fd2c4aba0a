"""What a panel needs from a judge."""

from typing import Protocol

from aia_shared.calls import Answer, Role


class Judge(Protocol):
    label: str

    async def ask(self, role: Role, prompt: str, reply: str | None, *, roomy: bool) -> Answer:
        """Answer with a verdict as JSON. `roomy` follows an answer that ran out of tokens."""
