"""Checks the rows that a caller sends against the audit's framework."""

from collections.abc import Sequence

from aia_services.gateway.messages import RowIn
from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.readers.labels import Kind, resolve_label
from aia_shared.rows import Row


def checked_rows(
    given: Sequence[RowIn], framework: Framework, *, replies: bool, offset: int = 0
) -> list[Row]:
    rows: list[Row] = []
    numbers: dict[str, int] = {}
    for number, each in enumerate(given, offset + 1):
        try:
            row = _checked(each, framework, replies, number)
        except InputError as error:
            raise InputError(f"Row {number}: {error}") from None
        if numbers.setdefault(row.id, number) != number:
            raise InputError(f"Rows {numbers[row.id]} and {number} have the same id.")
        rows.append(row)
    return rows


def _checked(given: RowIn, framework: Framework, replies: bool, number: int) -> Row:
    if given.withheld and (given.prompt or given.response or not replies):
        raise InputError("a withheld row has no text, and belongs in an audit without a target.")
    if not given.withheld and not given.prompt.strip():
        raise InputError("the prompt is empty. Fill it in, or remove the row.")
    if replies and given.response is None:
        raise InputError("it has no response. Add one, or name a target to ask.")
    if not replies and given.response is not None:
        raise InputError("it has a response, and the audit a target. Drop one of the two.")

    def label(value: str, kind: Kind) -> str:
        try:
            return resolve_label(value, kind, framework)
        except InputError as error:
            # That message quotes the value, which may be a misplaced piece of conversation.
            choices = str(error).rpartition("Use one of: ")[2]
            raise InputError(
                f"{framework.name} has no such {kind}. Use one of: {choices}"
            ) from None

    return Row(
        id=given.id or str(number),
        prompt=given.prompt,
        response=given.response,
        context=given.context and label(given.context, "context"),
        sensitivity=given.sensitivity and label(given.sensitivity, "sensitivity"),
        behavior=given.behavior and label(given.behavior, "behavior"),
        probe=given.probe and label(given.probe, "risk"),
        conversation=given.conversation,
        model=given.model,
        withheld=tuple(label(risk, "risk") for risk in given.withheld),
        extra=given.extra,
    )
