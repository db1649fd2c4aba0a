"""Validations on disk, under the fingerprint of judge and rubric."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import orjson
from pydantic import JsonValue

from aia_shared.audits import Audit
from aia_shared.errors import StorageError
from aia_shared.framework.load import bundled_frameworks
from aia_shared.model import digest
from aia_shared.telemetry.logs import get_logger
from aia_shared.validation.public import public_results
from aia_shared.validation.record import FORMAT, Validation
from aia_shared.validation.summary import summary

FOLDER = "validations"
_MOST_IN_A_SUMMARY = 3

log = get_logger()


def home() -> Path:
    """AIA_HOME, or else where this system keeps a user's data."""
    if given := os.environ.get("AIA_HOME"):
        return Path(os.path.expanduser(given))
    variable, usual = {
        "win32": ("LOCALAPPDATA", "~/AppData/Local"),
        "darwin": ("XDG_DATA_HOME", "~/Library/Application Support"),
    }.get(sys.platform, ("XDG_DATA_HOME", "~/.local/share"))
    return Path(os.path.expanduser(os.environ.get(variable) or usual)) / "aia-safety-builder"


def save(validation: Validation) -> Path:
    """Replaces only this judge's earlier measurement on the data set of the same name."""
    name = f"{validation.kind}-{digest(validation.dataset.name)[:12]}.json"
    path = _folder_of(validation.judge_fingerprints) / name
    write_whole(path, validation.model_dump_json(indent=1))
    return path


def write_whole(path: Path, text: str, mode: int = 0o666) -> None:
    """A reader finds the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode)
        draft.write_text(text + "\n", encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from None


def with_saved_validations(audit: Audit) -> Audit:
    """A judge may have been validated since the audit."""
    validations = audit.validations | saved_validations(audit.judge_fingerprints)
    return audit.model_copy(update={"validations": validations})


def saved_validations(judge_fingerprints: Sequence[str]) -> dict[str, dict[str, JsonValue]]:
    """By kind ("gate", "behaviors"). Each has at least `summary`, `dataset` and `date`.

    The full validation leads. Those on other data follow it in the summary, so that neither
    stands in for the other. The local judge's also have `best_case`, and `public` for this
    version's results on other authors' data.
    """
    wanted = sorted(judge_fingerprints)
    shipped = [folder / FOLDER for folder in bundled_frameworks().values()]
    found = {
        (each.kind, each.dataset.name): (each, folder in shipped)
        for folder in (*shipped, _folder_of(wanted))
        for each in read_folder(folder)
        if sorted(each.judge_fingerprints) == wanted
    }
    ranked = sorted(found.values(), key=lambda pair: _weight(pair[0]), reverse=True)
    public = public_results(shipped, wanted)
    described: dict[str, dict[str, JsonValue]] = {}
    for leading, is_shipped in ranked:
        if leading.kind not in described:
            described[leading.kind] = {
                "summary": _summaries(each for each, _ in ranked if each.kind == leading.kind),
                "dataset": leading.dataset.name,
                "date": leading.measured_at.date().isoformat(),
                "full": leading.dataset.full,
                "shipped": is_shipped,
                "rows": leading.dataset.rows,
                "figures": leading.figures.overall.model_dump(mode="json"),
            }
            if leading.best_case:
                described[leading.kind]["best_case"] = True
            if public:
                described[leading.kind]["public"] = public.described(leading.kind)
    return described


def read_folder(folder: Path) -> Iterator[Validation]:
    """A file that cannot be read counts as no validation, and must not stop an audit."""
    paths: list[Path] = []
    with suppress(OSError):
        paths = sorted(folder.glob("*.json"))
    for path in paths:
        problem = "it is damaged. Run `aia validate` again"
        try:
            data = orjson.loads(path.read_bytes())
            if isinstance(data, dict) and data.get("format", FORMAT) != FORMAT:
                problem = f"it has format {data['format']}, not {FORMAT}. Upgrade the package"
            yield Validation.model_validate(data)
        except (OSError, ValueError):
            log.warning("a saved validation was left out", file=str(path), problem=problem)


def _folder_of(fingerprints: Sequence[str]) -> Path:
    # The order of a panel's seats changes no verdict.
    return home() / FOLDER / digest(sorted(fingerprints))


def _weight(validation: Validation) -> tuple[bool, int, float]:
    return validation.dataset.full, validation.dataset.rows, validation.measured_at.timestamp()


def _summaries(validations: Iterable[Validation]) -> str:
    leading, *others = validations
    shown, more = others[: _MOST_IN_A_SUMMARY - 1], others[_MOST_IN_A_SUMMARY - 1 :]
    parts = [summary(leading)]
    parts += [f"Also measured on {v.measured_at.date()}. {summary(v)}" for v in shown]
    if more:
        parts.append(f"Further measurements are saved: {len(more)}.")
    if others:
        # Reports follow the summary with the leading data set and its date.
        parts.append("The first of these is the main measurement.")
    return " ".join(parts)
