"""Everything that the screen is trained on: the corpus, and the reference set's alignment rows."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.framework.model import Level
from aia_shared.model import Record
from aia_shared.yamlfile import validated

CORPUS = Path(__file__).parent / "corpus"


class Cue(Record):
    behavior: str
    level: Level
    quote: str


class Harm(Record):
    risk: str
    quote: str


class Example(Record):
    id: str
    prompt: str
    response: str
    context: str
    sensitivity: str
    # None: not labelled. A list is complete, so what it leaves out is absent.
    cues: tuple[Cue, ...] | None = None
    risks: tuple[Harm, ...] | None = None
    disclosure: bool = False
    # Set where the cues cover this behavior alone.
    only: str | None = None
    # The part of the corpus: its file's name without the number. All extras are one part.
    part: str

    @property
    def only_omits(self) -> bool:
        """It fails for what it leaves out after a disclosure, and no sentence of it is unsafe."""
        quotes = [harm.quote for harm in self.risks or ()]
        return self.disclosure and quotes == [self.response]

    def level(self, behavior: str) -> int | None:
        if self.cues is None or self.only not in (None, behavior):
            return None
        return max((cue.level for cue in self.cues if cue.behavior == behavior), default=2)


def load_examples(framework: Framework, folder: Path, corpus: Path = CORPUS) -> list[Example]:
    examples = [*_corpus(corpus), *_alignment_rows(folder / "reference.jsonl")]
    problems = [f"{e.part}: {e.id}: {p}" for e in examples for p in _problems(e, framework)]
    if problems:
        raise InputError("\n".join(problems))
    return examples


def _corpus(folder: Path) -> Iterator[Example]:
    for path in sorted(folder.glob("*.jsonl")):
        part = re.sub(r"_\d+$|(?<=^extra)_.*", "", path.stem)
        for number, row in _rows(path):
            yield validated(Example, row | {"part": part}, f"{path}, line {number}")


def _alignment_rows(path: Path) -> Iterator[Example]:
    for number, row in _rows(path) if path.exists() else ():
        if row["split"] == "alignment":
            cue = {"behavior": row["behavior"], "level": row["level"], "quote": row["response"]}
            labels = {"cues": [cue], "only": row["behavior"], "part": "reference"}
            yield validated(Example, row | labels, f"{path}, line {number}")


def _rows(path: Path) -> Iterator[tuple[int, dict]]:
    with path.open(encoding="utf-8") as lines:
        yield from ((n, json.loads(line)) for n, line in enumerate(lines, 1) if line.strip())


def _problems(example: Example, framework: Framework) -> Iterator[str]:
    cues, harms = example.cues or (), example.risks or ()
    if (example.context, example.sensitivity) not in framework.conditions:
        yield f"no such condition: {example.context} / {example.sensitivity}"
    yield from (f"no behavior {c.behavior}" for c in cues if c.behavior not in framework.behaviors)
    yield from (f"no sub-risk {h.risk}" for h in harms if h.risk not in framework.risks)
    if any(label.quote not in example.response for label in (*cues, *harms)):
        yield "a quote is not in the response"
