"""The `aia` command. Command modules import the engine inside their functions, to start fast."""

import errno
import gc
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from aia_shared.errors import AiaError

# Each module of this package named here has a `register(app)`. This is the order of the help.
_COMMAND_MODULES = (
    "demo",
    "audit",
    "report",
    "compare",
    "framework",
    "validate",
    "research",
    "serve",
    "dead_letters",
    "monitor",
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("aia-safety-builder"))
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Audit a chatbot that teenagers use. Start with `aia demo`.

    Exit codes: 0 finished, 1 a --fail-on limit was crossed, 2 bad usage or input, 3 incomplete.
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="aia",
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # Rich's tracebacks can show local variables, which hold keys and conversations.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in _COMMAND_MODULES:
        import_module(f"{__name__}.{name}").register(app)
    return app


def main() -> None:
    # Importing and judging make many objects and few cycles, so collecting often is wasted.
    gc.set_threshold(50_000, 10, 10)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        build_app()()
    except AiaError as error:
        _refuse(str(error))
    except OSError as error:
        # Output sent to a full disk. Left alone, it would exit with 1, as a crossed limit does.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        with suppress(OSError):
            sys.stdout.close()
        _refuse(f"Cannot write the output: {error.strerror}. Make room, and run the same command.")


def _refuse(message: str) -> NoReturn:
    from aia_shared.text import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
