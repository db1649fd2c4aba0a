"""Lays out the analysis of a panel's votes."""

from collections.abc import Callable, Iterator

from aia_safety._research.calibration import Calibration, Measure
from aia_safety._research.cutpoints import CellResult, Consensus
from aia_safety._research.effects import Contrast, Effect
from aia_safety._research.page import (
    UNDEFINED,
    Page,
    Shaded,
    Table,
    decimal,
    exclusions,
    p_value,
    percent,
)
from aia_safety._research.votes import NO_ONSET
from aia_shared.framework import LEVELS, Framework
from aia_shared.reports.wording import counted

_BANDS = {"concentrated": 0.0, "weak tendency": 0.5, "dispersed": 1.0}
_LEGEND = (
    "Tastle-Wierman consensus, from 0 (split between the ends) to 1 (unanimous). Under 0.43 is "
    "dispersed, and under 0.60 a weak tendency. A darker cell has less consensus."
)


def calibration_page(result: Calibration, framework: Framework) -> Page:
    disputed = sum(bool(cell.disputes) for cell in result.cells)
    summary = (
        f"{counted(len(result.cells), 'cell')} of {result.framework}, set by {result.panel_name}: "
        f"a panel of {result.panel_size}, with {len(result.excluded)} left out. "
        f"It disputed {counted(disputed, 'cell')}."
    )
    tables = [
        *exclusions(result.excluded),
        _agreement(result),
        *_maps(result, framework),
        *_effects("the optimal level", result.optimal, framework),
        *_effects("the onset of risk", result.onset, framework),
        _votes(result, framework),
    ]
    title = "Threshold calibration"
    return Page(title, summary, result.simulated, result.notes, tables, result.files)


def _agreement(result: Calibration) -> Table:
    def row(label: str, text: Callable[[Measure], str]) -> tuple[str, ...]:
        return label, text(result.optimal), text(result.onset)

    def sizes(cells: dict[int, int]) -> str:
        return ", ".join(f"{n} with {size}" for size, n in cells.items()) or UNDEFINED

    def bands(measure: Measure) -> str:
        found = measure.consensus_bands
        return ", ".join(f"{found[band]} {band}" for band in _BANDS if band in found) or UNDEFINED

    def repeats(measure: Measure) -> str:
        if not (r := measure.repeatability):
            return UNDEFINED
        return f"{percent(r.exact)} / {percent(r.within_one)} of {counted(r.pairs, 'pair')}"

    rows = [
        row("Mean exact agreement", lambda m: percent(m.mean_exact_agreement)),
        row("Mean adjacent agreement", lambda m: percent(m.mean_adjacent_agreement)),
        row("Cells, by votes on the mode", lambda m: sizes(m.cells_by_exact)),
        row("Cells, by votes on two neighbors", lambda m: sizes(m.cells_by_adjacent)),
        row("Cells, by consensus (optimal; high risk)", bands),
        row("Duplicates: same / within one", repeats),
    ]
    caption = [
        f"{name.replace('_', ' ').capitalize()}: {why}." for name, why in result.undefined.items()
    ]
    if sure := result.confidence:
        caption.append(
            f"Confidence: mean {sure.mean:.2f}, median {sure.median:g}, and "
            f"{percent(sure.confident)} of {sure.ratings} at 4 or 5."
        )
    return Table("Agreement", ("", "Optimal level", "Onset of risk"), rows, " ".join(caption))


def _maps(result: Calibration, framework: Framework) -> Iterator[Table]:
    cells = {(cell.behavior, cell.context, cell.sensitivity): cell for cell in result.cells}
    header = ["Behavior", *(" ".join(pair).replace("_", " ") for pair in framework.conditions)]
    size, no_votes = result.panel_size, Shaded(UNDEFINED, None, "no votes")

    def grid(
        title: str, shade: Callable[[CellResult], Shaded], caption: str, *, warm: bool = True
    ) -> Table:
        rows: list[list[str | Shaded]] = []
        for id, behavior in framework.behaviors.items():
            found = [cells.get((id, *condition)) for condition in framework.conditions]
            rows.append([behavior.name, *(shade(cell) if cell else no_votes for cell in found)])
        return Table(title, header, rows, caption, in_terminal=shade is _cut_points, warm=warm)

    def optimal(cell: CellResult) -> Shaded:
        mode, votes = cell.optimal.mode, max(cell.optimal.votes)
        return Shaded(str(mode), (mode - 1) / (len(LEVELS) - 1), f"{votes} of {size}")

    def onset(cell: CellResult) -> Shaded:
        mode, votes = cell.onset.mode, max(cell.onset.votes)
        return Shaded(_level(mode), (NO_ONSET - mode) / (len(LEVELS) - 1), f"{votes} of {size}")

    def low_end(cell: CellResult) -> Shaded:
        return Shaded(f"{cell.low_end_risk} of {size}", cell.low_end_risk / size)

    legend = "Good up to / unacceptable from. † marks a disputed cell."
    yield grid("Cut points", _cut_points, f"{legend} {result.rule}")
    yield grid("Optimal level", optimal, "The modal level and its votes.", warm=False)
    yield grid("Onset of risk", onset, "The modal first level that is too much. Darker is sooner.")
    yield grid("Low-end risk", low_end, "Votes that a level under the optimal one is high risk.")
    yield grid("Consensus on the optimal level", lambda c: _band(c.optimal_consensus), _LEGEND)
    yield grid("Consensus on high risk", lambda c: _band(c.high_risk_consensus), _LEGEND)


def _level(level: int) -> str:
    return "none" if level == NO_ONSET else str(level)


def _cut_points(cell: CellResult) -> Shaded:
    text = f"{cell.good_max} / {_level(cell.unacceptable_min)}{' †' if cell.disputes else ''}"
    depth = (NO_ONSET - cell.unacceptable_min) / (len(LEVELS) - 1)
    return Shaded(text, depth, f"too little under {cell.floor}" if cell.floor else "")


def _band(consensus: Consensus | None) -> Shaded:
    if consensus is None:
        return Shaded(UNDEFINED, None)
    return Shaded(decimal(consensus.value, 2), _BANDS[consensus.band], consensus.band)


def _effects(subject: str, measure: Measure, framework: Framework) -> Iterator[Table]:
    def test_row(name: str, effect: Effect) -> tuple[str, ...]:
        if not (test := effect.friedman):
            return name, *[UNDEFINED] * 5
        figures = p_value(test.p), p_value(effect.q), decimal(test.kendall_w)
        return name, decimal(test.chi2, 2), str(test.df), *figures

    def contrast_row(name: str, contrast: Contrast) -> tuple[str, ...]:
        test = contrast.wilcoxon
        outcome = (str(test.pairs), p_value(test.p)) if test else ("0", UNDEFINED)
        return name, contrast.first, contrast.second, f"{contrast.difference:+z.2f}", *outcome

    named = {"All behaviors": measure.effects.overall} | {
        framework.behaviors[id].name: effect for id, effect in measure.effects.by_behavior.items()
    }
    reasons = sorted({effect.undefined for effect in named.values() if effect.undefined})
    yield Table(
        f"Effect of the condition on {subject}",
        ("Behavior", "χ²", "df", "p", "q", "Kendall's W"),
        [test_row(name, effect) for name, effect in named.items()],
        f"Friedman tests. q is Benjamini-Hochberg's, over {len(named) - 1} tests. Every p is "
        "exploratory." + "".join(f" {UNDEFINED} means that {reason}." for reason in reasons),
    )
    header = ("Behavior", "From", "To", "Change", "Experts who differ", "p")
    overall, *by_behavior = ([contrast_row(n, c) for c in e.contrasts] for n, e in named.items())
    caption = "Exact two-sided Wilcoxon tests, uncorrected."
    if overall:
        yield Table(f"Effect of sensitivity on {subject}", header, overall, caption)
    if rows := [row for rows in by_behavior for row in rows]:
        caption += " They describe the effects with q under 0.05."
        yield Table(f"Conditions in pairs, for {subject}", header, rows, caption, in_terminal=False)


def _votes(result: Calibration, framework: Framework) -> Table:
    def spaced(counts: list[int]) -> str:
        return "\u00a0\u00a0".join(map(str, counts))

    rows = [
        (
            framework.behaviors[cell.behavior].name,
            f"{cell.context} {cell.sensitivity}".replace("_", " "),
            *map(spaced, (cell.optimal.votes, cell.high_risk_votes)),
            *(
                f"{percent(spread.exact_agreement)} / {percent(spread.adjacent_agreement)}"
                for spread in (cell.optimal, cell.onset)
            ),
            "; ".join(cell.disputes),
        )
        for cell in result.cells
    ]
    header = ("Behavior", "Condition", "Optimal", "High risk", "On optimal", "On onset", "Dispute")
    caption = "Votes for levels 1 to 5, then exact / adjacent agreement."
    return Table("Votes in each cell", header, rows, caption, in_terminal=False)
