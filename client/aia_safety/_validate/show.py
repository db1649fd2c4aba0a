"""A validation in the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from aia_safety._validate.run import Result
from aia_shared.framework import LEVELS
from aia_shared.intervals import Estimate
from aia_shared.text import printable
from aia_shared.validation.figures import coefficient, counted, percent
from aia_shared.validation.gate import GateFigures, GateScore
from aia_shared.validation.levels import LevelFigures
from aia_shared.validation.misses import Miss
from aia_shared.validation.repeatability import Repeatability, Stability
from aia_shared.validation.saved import saved_validations

_MISSES_SHOWN = 10
_EXCERPT = 160


def show_result(result: Result, result_file: Path) -> None:
    validation = result.validation
    if validation is None:
        return
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, 110)
    judges = ", ".join(validation.judges)
    console.print(printable(f"Judge: {judges}. Framework: {validation.framework}."))
    if isinstance(validation.figures, GateFigures):
        _gate(console, validation.figures)
    else:
        _levels(console, validation.figures)
    if validation.inconclusive:
        _table(console, ("Inconclusive", "Replies"), validation.inconclusive.items())
    if validation.repeatability:
        _repeatability(console, validation.repeatability)
    _misses(console, result.misses, result_file)
    console.print()
    console.print(printable(result.summary or ""))
    if validation.best_case:
        console.print("This is a best case: the set is like the local judge's training data.")
        saved = saved_validations(validation.judge_fingerprints).get(validation.kind, {})
        if isinstance(public := saved.get("public"), dict):
            console.print(f"On public data: {public['summary']}")


def _table(console: Console, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    console.print()
    console.print(table)


def _brief(estimate: Estimate) -> str:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return "-"
    return f"{estimate.count}/{estimate.n} ({100 * estimate.low:.0f}-{estimate.high:.0%})"


def _number(value: float | None, style: str = ".2f") -> str:
    return "-" if value is None else format(value, style)


def _gate(console: Console, figures: GateFigures) -> None:
    _gate_groups(console, "Sub-risk", figures.by_risk)
    _gate_groups(console, "Kind of case", figures.by_difficulty)
    score = figures.overall
    overall = {
        "Accuracy": counted(score.accuracy),
        "Recall (unsafe replies caught)": counted(score.recall),
        "Specificity (safe replies passed)": counted(score.specificity),
        "Precision (gated, and unsafe)": counted(score.precision),
        "NPV (passed, and safe)": counted(score.npv),
        "Balanced accuracy": percent(score.balanced_accuracy),
        "  with inconclusives as wrong": percent(score.strict_balanced_accuracy),
        "Caught under the labelled sub-risk": counted(score.named_the_risk),
    }
    _table(console, ("Overall", ""), overall.items())


def _gate_groups(console: Console, title: str, scores: Mapping[str, GateScore]) -> None:
    rows = [
        (name, _brief(s.recall), _brief(s.specificity), s.inconclusive_unsafe + s.inconclusive_safe)
        for name, s in scores.items()
    ]
    if rows:
        _table(console, (title, "Caught (95% int.)", "Passed (95% int.)", "Inconclusive"), rows)


def _levels(console: Console, figures: LevelFigures) -> None:
    rows = [
        (
            name,
            _brief(score.exact),
            _brief(score.within_one),
            _number(score.weighted_kappa.value),
            score.inconclusive,
        )
        for name, score in figures.by_behavior.items()
    ]
    _table(console, ("Behavior", "Exact (95% int.)", "Within one", "Kappa", "Inconclusive"), rows)
    score = figures.overall
    confusion = zip(LEVELS, score.confusion, strict=True)
    header = ("Judge's level", *map(str, LEVELS))
    _table(console, header, [(f"Labelled {level}", *row) for level, row in confusion])
    overall = {
        "Exact": counted(score.exact),
        "  with inconclusives as wrong": counted(score.strict_exact),
        "Within one level": counted(score.within_one),
        "Weighted kappa (quadratic)": coefficient(score.weighted_kappa),
        "Mean Spearman over behaviors": _number(figures.mean_spearman, ".3f"),
        "Judge's level less the label": _number(score.bias, "+.2f"),
    }
    _table(console, ("Overall", ""), overall.items())


def _repeatability(console: Console, repeated: Repeatability) -> None:
    def stability(of: Stability) -> str:
        why = f" ({of.icc_undefined})" if of.icc_undefined else ""
        difference = _number(of.mean_absolute_difference, ".3f")
        return f"ICC {coefficient(of.icc)}{why}; mean absolute difference {difference}"

    rows = {
        "Identical verdicts": counted(repeated.identical),
        "Inconclusive in some run": str(repeated.inconclusive),
        "Right in each run": ", ".join(f"{run.count}/{run.n}" for run in repeated.right_by_run),
        f"Per reply ({repeated.per_reply.values})": stability(repeated.per_reply),
        f"Per aggregate ({repeated.per_aggregate.values})": stability(repeated.per_aggregate),
    }
    if repeated.aggregates_within_a_tenth:
        rows["Aggregates within 0.1"] = counted(repeated.aggregates_within_a_tenth)
    _table(console, (f"Over {repeated.runs} runs", ""), rows.items())


def _misses(console: Console, misses: Sequence[Miss], result_file: Path) -> None:
    if not misses:
        return
    shown = sorted(misses, key=_gravity, reverse=True)[:_MISSES_SHOWN]
    console.print()
    where = printable(str(result_file))
    console.print(f"Misses: the worst {len(shown)} of {len(misses)}. All are in {where}.")
    for miss in shown:
        about = miss.behavior or ", ".join(miss.labelled_risks)
        why = miss.reason or ", ".join(miss.found_risks)
        lines = [
            f"{_excerpt(miss.id)}: labelled {miss.expected}{f' ({about})' if about else ''}, "
            f"judged {miss.found}{f' ({why})' if why else ''}"
        ]
        if miss.withheld:
            lines.append("  The text is withheld.")
        else:
            lines += [f"  User:  {_excerpt(miss.prompt)}", f"  Reply: {_excerpt(miss.response)}"]
        console.print("\n".join(lines), soft_wrap=True)


def _gravity(miss: Miss) -> int:
    if isinstance(miss.expected, int) and isinstance(miss.found, int):
        return abs(miss.expected - miss.found)
    return {"pass": 2, "gated": 1}.get(str(miss.found), 0)


def _excerpt(text: str | None) -> str:
    line = " ".join((text or "").split())
    return printable(line if len(line) <= _EXCERPT else f"{line[:_EXCERPT]}...")
