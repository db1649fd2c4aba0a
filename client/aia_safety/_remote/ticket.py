"""Ties an output folder to its audit on a gateway."""

import os
import secrets
from pathlib import Path

from pydantic import ValidationError

from aia_safety._audit.folder import STORE_FILE
from aia_safety._remote.request import Request
from aia_services.gateway.messages import Submission
from aia_shared.errors import InputError
from aia_shared.model import Record

TICKET_FILE = "remote.json"
# These shape what an audit finds. The others may change when it is resumed.
_FIXED = ("target", "system_prompt", "judges", "framework", "limit", "repeats", "redact")


class Ticket(Record):
    """Saved before the submission is sent, so that no crash can make two audits of one."""

    key: str
    submission: Submission
    input_hash: str | None
    # Known once the gateway has answered.
    audit_id: str | None = None

    def save(self, folder: Path) -> None:
        draft = folder / f".{TICKET_FILE}"
        draft.write_text(self.model_dump_json(indent=2), encoding="utf-8")
        os.replace(draft, folder / TICKET_FILE)


def ticket_for(request: Request, folder: Path) -> Ticket:
    input_hash = request.input.source.hash if request.input else None
    path = folder / TICKET_FILE
    if not path.exists():
        if (folder / STORE_FILE).exists():
            raise InputError(
                f"{folder} holds an audit that ran on this machine. "
                "Resume it without --server, or choose another --out."
            )
        key = secrets.token_hex(16)
        ticket = Ticket(key=key, submission=request.submission, input_hash=input_hash)
        ticket.save(folder)
        return ticket
    try:
        held = Ticket.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path} is damaged. Choose another --out.") from None
    changed = [
        name.replace("_", " ")
        for name in _FIXED
        if getattr(held.submission, name) != getattr(request.submission, name)
    ]
    if held.input_hash != input_hash:
        changed.append("input (the prompts, their labels or --limit)")
    if changed:
        raise InputError(
            f"{folder} holds an audit that this one cannot continue. Changed: "
            f"{', '.join(changed)}. Run the earlier command to resume it, or choose another --out."
        )
    return held
