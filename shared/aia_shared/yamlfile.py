"""Reads the YAML files that people write, and says where one is wrong."""

import io
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from aia_shared.errors import InputError

MAX_BYTES = 5_000_000
MAX_DEPTH = 50
MAX_VALUES = 500_000
_SLIPS = (
    (r"^```", "Remove the lines that start with ```."),
    (r"^ *\t", "Indent with spaces, not tabs."),
    (r"(^|:) *\xa0", "Replace the non-breaking spaces with plain ones."),
)

M = TypeVar("M", bound=BaseModel)
_Base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_Base):  # type: ignore[misc]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        # YAML keeps the last of two equal keys, which would drop an edit without a word.
        seen: set[Hashable] = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
            else:
                problem = "a value that starts with {{ must be in quotes"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_text(path: Path, most_bytes: int = MAX_BYTES) -> str:
    """Read a small text file in whichever encoding an editor gave it."""
    # The readers import the framework, which imports this module.
    from aia_shared.readers.encoding import detect_encoding

    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(raw) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
    encoding = detect_encoding(path, io.BytesIO(raw))
    return io.TextIOWrapper(io.BytesIO(raw), encoding, errors="replace").read()


def read_yaml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        _check_size(text, path)
        data = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # The parser looks ahead, and so may stop first.
            raise _too_deep(path) from None
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}.{_hint(text)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}.") from None
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected lines of the form `name: value` at the top level.")
    return data


def _hint(text: str) -> str:
    """The parser's own words do not name what an editor or a web page slipped in."""
    return next((f" {hint}" for slip, hint in _SLIPS if re.search(slip, text, re.MULTILINE)), "")


def _check_size(text: str, path: Path) -> None:
    """Count values as they would be once aliases are expanded, without expanding them."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    count = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise InputError(f"{path}: the alias *{event.anchor} contains itself.")
            count += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
            count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
        else:
            count += 1
        if len(opened) > MAX_DEPTH:
            raise _too_deep(path)
        if count > MAX_VALUES:
            raise InputError(f"{path} holds more than the limit of {MAX_VALUES:,} values.")


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path} is nested deeper than the limit of {MAX_DEPTH} levels.")


def field_problems(error: ValidationError) -> list[str]:
    """One line per mistake, by field. Values are left out, since one may be a key."""
    lines = []
    for problem in error.errors(include_input=False):
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
        field = "".join(steps).lstrip(".")
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            message = "no such field; check its spelling"
        elif problem["type"] == "string_type":
            message += "; if it is meant as text, put it in quotes"
        elif problem["type"] == "too_short" and error.error_count() > 1:
            continue  # An echo of the mistakes inside the list.
        lines.append(f"{field}: {message}" if field else message)
    return lines or [str(error.errors()[0]["msg"])]


def validated(model: type[M], data: object, where: object) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError("\n".join(f"{where}: {p}" for p in field_problems(error))) from None
