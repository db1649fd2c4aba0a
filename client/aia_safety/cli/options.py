"""Flags that several commands share. None stands for a flag that was not given."""

from pathlib import Path
from typing import Annotated

from typer import Option

Judge = Annotated[
    list[str] | None,
    Option(
        metavar="SPEC",
        help="local (the default), openai:MODEL, anthropic:MODEL or a YAML file. "
        "Repeat for a panel.",
    ),
]
JudgeUrl = Annotated[
    list[str] | None,
    Option(
        metavar="URL",
        help="A compatible server for the judge, ending in /v1. "
        "Its key, if it needs one, goes in AIA_JUDGE_API_KEY.",
    ),
]
Exemplars = Annotated[
    int | None,
    Option(
        metavar="N",
        min=0,
        help="Examples per behavior and level that an LLM judge is shown (default: all). "
        "Lower it for a small context window.",
    ),
]
ModelDir = Annotated[
    Path | None,
    Option(metavar="DIR", help="Take the local judge's encoder from here, and download nothing."),
]
Framework = Annotated[
    str | None,
    Option(metavar="NAME|PATH", help="A bundled framework or a folder (default: caliber)."),
]
Concurrency = Annotated[
    int | None,
    Option(
        metavar="N",
        min=1,
        help="Calls in flight for each of target, gate and behavior judge (default: 8).",
    ),
]
Config = Annotated[
    Path | None, Option(metavar="FILE", help="A YAML file of settings. Flags override it.")
]
