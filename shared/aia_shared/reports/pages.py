"""Renders the templates of every HTML page. A page is one file that requests nothing."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from aia_shared.reports import wording
from aia_shared.text import printable, well_formed

_TEMPLATES = Path(__file__).with_name("templates")
_CHUNK = 64 * 1024


def render(template: str | Path, **values: Any) -> str:
    """A name is a template beside layout.html. A Path is one elsewhere, which can extend it."""
    return b"".join(render_chunks(template, **values)).decode()


def render_chunks(template: str | Path, **values: Any) -> Iterator[bytes]:
    folder, name = (
        (template.parent, template.name) if isinstance(template, Path) else (_TEMPLATES, template)
    )
    pieces, size = [], 0
    for piece in _environment(folder).get_template(name).generate(values):
        pieces.append(piece)
        size += len(piece)
        if size >= _CHUNK:
            yield "".join(pieces).encode()
            pieces, size = [], 0
    yield "".join(pieces).encode()


def escaped_size(text: str) -> int:
    """The bytes that text takes on a page."""
    return len(escape(_visible(text)).encode())


def _visible(value: object) -> object:
    """Control characters are spelled out, so that they can neither hide nor reorder text."""
    if isinstance(value, Markup) or not isinstance(value, str) or value.isprintable():
        return value
    return printable(well_formed(value).replace("\r\n", "\n"))


def _script_hash(script: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        counted=wording.counted,
        figure=wording.figure,
        fraction=wording.fraction,
        in_words=wording.in_words,
        interval=wording.interval,
        moment=wording.moment,
        number="{:,}".format,
        percent=wording.percent,
        script_hash=_script_hash,
    )
    return environment
