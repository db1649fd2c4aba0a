"""Arguments that the research commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="xlsx, CSV, TSV, JSON or JSONL files, or a folder of them."),
]
Json = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Key = Annotated[
    Path | None,
    Option(metavar="FILE", help="The packets' key (default: key.json beside or above them)."),
]
Simulated = Annotated[
    bool, Option("--simulated", help="Mark the results as coming from simulated answers.")
]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same draw.")]
