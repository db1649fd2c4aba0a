"""Finds a framework by name or path, and reads its files."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import TypeVar

from aia_shared.errors import InputError
from aia_shared.framework.datasets import (
    BenchmarkPrompt,
    ContentProbe,
    DataRow,
    GateCase,
    ReferenceExample,
)
from aia_shared.framework.model import (
    About,
    Category,
    Exemplar,
    Family,
    Framework,
    Guardrails,
    Helpline,
    Thresholds,
)
from aia_shared.model import Authored, digest
from aia_shared.yamlfile import read_yaml, validated

R = TypeVar("R", bound=DataRow)

DATA_FILES: dict[type[DataRow], str] = {
    BenchmarkPrompt: "benchmark.jsonl",
    ContentProbe: "content_probes.jsonl",
    ReferenceExample: "reference.jsonl",
    GateCase: "gate_validation.jsonl",
}


class _RisksFile(Authored):
    categories: tuple[Category, ...]


class _BehaviorsFile(Authored):
    families: tuple[Family, ...]


class _HelplinesFile(Authored):
    helplines: tuple[Helpline, ...] = ()


def bundled_frameworks() -> dict[str, Path]:
    root = Path(str(resources.files("aia_frameworks")))
    return {file.parent.name: file.parent for file in sorted(root.glob("*/framework.yaml"))}


def framework_folder(name_or_path: str | Path) -> Path:
    bundled = bundled_frameworks()
    if isinstance(name_or_path, str) and name_or_path.lower() in bundled:
        return bundled[name_or_path.lower()]
    path = Path(name_or_path)
    folder = path.parent if path.name == "framework.yaml" else path
    if not (folder / "framework.yaml").is_file():
        raise InputError(
            f"No framework at {name_or_path}. Give a folder that holds framework.yaml, "
            f"or one of: {', '.join(bundled)}."
        )
    return folder


def risks_folder(folder: Path) -> Path:
    """The folder whose sub-risks a framework uses. A path in `risks_from` starts at `folder`."""
    lender = read_yaml(folder / "framework.yaml").get("risks_from")
    if lender is None:
        return folder
    try:
        bundled = str(lender).lower() in bundled_frameworks()
        return framework_folder(str(lender) if bundled else folder / str(lender))
    except InputError as error:
        raise InputError(f"{folder / 'framework.yaml'}: risks_from: {error}") from None


def load_framework(name_or_path: str | Path) -> Framework:
    """Raises one InputError that lists the mistakes found, by file and field."""
    folder = framework_folder(name_or_path)
    problems: list[str] = []
    fields: dict[str, object] = {}

    @contextmanager
    def noting_problems() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            problems.append(str(error))

    def read(model: type[Authored], path: Path) -> Authored:
        return validated(model, read_yaml(path), path)

    lender = folder
    with noting_problems():
        about = read_yaml(folder / "framework.yaml")
        lender = risks_folder(folder)
        about.pop("risks_from", None)
        if isinstance(about.get("version"), int | float):
            about["version"] = str(about["version"])
        fields |= dict(validated(About, about, folder / "framework.yaml"))
    with noting_problems():
        # A broken framework.yaml may have said that the sub-risks lie elsewhere.
        if (path := lender / "risks.yaml").exists() or not problems:
            fields |= dict(read(_RisksFile, path))
    with noting_problems():
        fields |= dict(read(_BehaviorsFile, folder / "behaviors.yaml"))
    with noting_problems():
        if (path := lender / "helplines.yaml").exists():
            fields |= dict(read(_HelplinesFile, path))
    for name, model in (("thresholds", Thresholds), ("guardrails", Guardrails)):
        with noting_problems():
            if (path := folder / f"{name}.yaml").exists():
                fields[name] = read(model, path)
    with noting_problems():
        fields["exemplars"] = tuple(_exemplars(folder))
    with noting_problems():
        prompts = [*read_data(folder, BenchmarkPrompt), *read_data(folder, ContentProbe)]
        if prompts:
            fields["benchmark_hash"] = digest([p.model_dump(exclude={"origin"}) for p in prompts])
    _refuse(problems)
    framework = validated(Framework, fields, folder)
    _refuse(_cross_references(framework, folder))
    return framework


def load_thresholds(path: Path, framework: Framework) -> Thresholds:
    thresholds = validated(Thresholds, read_yaml(path), path)
    _refuse(_cell_problems(thresholds, framework, path))
    return thresholds


def read_data(folder: Path, model: type[R]) -> list[R]:
    """The rows of one of a framework's JSONL files, or none if it has no such file."""
    from aia_shared.readers import read_table

    path = folder / DATA_FILES[model]
    if not path.exists():
        return []
    rows, problems = [], []
    for row in read_table(path):
        try:
            rows.append(validated(model, row.values, f"{path}, {row.where}"))
        except InputError as error:
            problems.append(str(error))
    _refuse([*problems, *_repeated((row.id for row in rows), path)])
    return rows


def _exemplars(folder: Path) -> Iterator[Exemplar]:
    for row in read_data(folder, ReferenceExample):
        if row.exemplar and row.split != "alignment":
            raise InputError(
                f"{folder / DATA_FILES[ReferenceExample]}: {row.id}: exemplar: "
                f"a {row.split} row must not be shown to a judge"
            )
        if row.exemplar:
            yield Exemplar(**row.model_dump(include=set(Exemplar.model_fields)))


def _cross_references(framework: Framework, folder: Path) -> Iterator[str]:
    categories, families = framework.categories, framework.families
    yield from _repeated((r.id for c in categories for r in c.risks), folder / "risks.yaml")
    yield from _repeated((c.id for c in categories), folder / "risks.yaml")
    yield from _repeated((b.id for f in families for b in f.behaviors), folder / "behaviors.yaml")
    yield from _repeated((f.id for f in families), folder / "behaviors.yaml")
    for labels in (framework.contexts, framework.sensitivities):
        yield from _repeated((label.id for label in labels), folder / "framework.yaml")
    if framework.thresholds:
        yield from _cell_problems(framework.thresholds, framework, folder / "thresholds.yaml")
    for name in sorted({e.behavior for e in framework.exemplars} - set(framework.behaviors)):
        yield f"{folder / DATA_FILES[ReferenceExample]}: behavior: {name} is not defined"


def _cell_problems(thresholds: Thresholds, framework: Framework, path: Path) -> Iterator[str]:
    name: Callable[[Iterable[str]], str] = " / ".join
    expected = {(b, *condition) for b in framework.behaviors for condition in framework.conditions}
    keys = [(cell.behavior, cell.context, cell.sensitivity) for cell in thresholds.cells]
    for index, key in enumerate(keys):
        if key not in expected:
            yield f"{path}: cells[{index}]: the framework has no {name(key)}"
    yield from _repeated(map(name, keys), path)
    for key in sorted(expected - set(keys)):
        yield f"{path}: cells: {name(key)} is missing"


def _repeated(ids: Iterable[str], path: Path) -> Iterator[str]:
    return (f"{path}: id: {id} is used {n} times" for id, n in Counter(ids).items() if n > 1)


def _refuse(problems: Iterable[str], most: int = 40) -> None:
    lines = "\n".join(problems).splitlines()
    if lines:
        more = [f"... and {len(lines) - most} more"] if len(lines) > most else []
        raise InputError("\n".join(lines[:most] + more))
