"""Lays out the analysis of a rater study."""

from collections.abc import Iterable, Iterator, Mapping

from aia_safety._research.accuracy import Accuracy
from aia_safety._research.agreement import Agreement, Group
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
from aia_safety._research.reliability import Reliability
from aia_shared.reports.wording import counted
from aia_shared.statistics.agreement import Closeness, agreement_band

_LAYOUTS = {
    "long": "a row per rating",
    "wide": "a row per item and a column per rater",
    "raters": "a row per rater and a column per item",
    "counts": "a row per item and a count per category",
}
_MOST_VALUES = 40


def agreement_page(result: Agreement) -> Page:
    who = f" by {counted(len(result.raters), 'rater')}" if result.raters else ""
    summary = (
        f"{counted(result.ratings, 'rating')} of {counted(result.items, 'item')}{who}, with "
        f"{len(result.excluded)} left out. "
        f"Read as {' and '.join(_LAYOUTS.get(name, name) for name in result.layouts)}."
    )
    tables = [*exclusions(result.excluded), *_tables(result)]
    return Page("Rater agreement", summary, result.simulated, result.notes, tables, result.files)


def _tables(result: Agreement) -> Iterator[Table]:
    if result.all_items:
        title = f"Agreement on the {result.common_items} common items"
        yield _reliability(title, result.reliability, result.ordered)
        yield _reliability("Agreement on all items", result.all_items, result.ordered, False)
    else:
        yield _reliability("Agreement", result.reliability, result.ordered)
    yield _consistency(result)
    if result.intended:
        yield from _intended(result.intended, result.ordered)
    if len(result.usage) <= _MOST_VALUES:
        yield _usage(result)
    for name, groups in (("behavior", result.by_behavior), ("condition", result.by_condition)):
        if groups:
            yield _groups(name, groups, result.ordered)
    if result.intended and result.ordered and result.by_behavior:
        yield _ladders(result.intended, result.by_behavior)
        for behavior, group in result.by_behavior.items():
            if group.intended:
                yield _confusion(f"Confusion: {behavior}", group.intended, "")


def _reliability(title: str, r: Reliability, ordered: bool, in_terminal: bool = True) -> Table:
    def row(label: str, key: str, basis: str, reading: str = "") -> tuple[str, ...]:
        value = getattr(r, key)
        if value is None:
            return label, "undefined", "", r.undefined[key]
        if key.startswith(("fleiss", "alpha")):
            reading = agreement_band(value)
        is_share = key.endswith(("agreement", "unanimous"))
        return label, percent(value) if is_share else decimal(value), basis, reading

    interval = f"no interval: {r.undefined.get('icc_interval')}"
    if r.icc_interval:
        interval = f"95% interval {' to '.join(map(decimal, r.icc_interval))}"
    items, pairs = counted(r.alpha_items, "item"), counted(r.pairs, "pair")
    rows = [
        row("Fleiss' kappa", "fleiss_kappa", counted(r.kappa_items, "item")),
        row("Krippendorff's alpha, nominal", "alpha_nominal", items),
        row("Krippendorff's alpha, ordinal", "alpha_ordinal", items),
        row("ICC(2,1)", "icc", counted(r.icc_items, "item"), interval),
        row("Exact agreement", "exact_agreement", pairs),
        row("Within one", "within_one_agreement", pairs),
        row("Mean absolute deviation", "mean_absolute_deviation", pairs),
        row("Unanimous items", "unanimous", items),
    ]
    if test := r.friedman:
        reading = f"Friedman χ²({test.df}) = {test.chi2:.2f}, p {p_value(test.p)}"
        rows.append(("Kendall's W", decimal(test.kendall_w), counted(r.icc_items, "item"), reading))
    caption = "If the numbers only name categories, read kappa, nominal alpha and exact agreement."
    header = ("Statistic", "Value", "Based on", "Reading")
    return Table(title, header, rows, caption if ordered else "", in_terminal)


def _consistency(result: Agreement) -> Table:
    def row(name: str, close: Closeness) -> tuple[str, ...]:
        return name, str(close.pairs), percent(close.exact), percent(close.within_one)

    title = "Within-rater consistency"
    if result.consistency is None:
        return Table(title, (), [], f"Undefined: {result.undefined['consistency']}.")
    rows = [row(name, r.consistency) for name, r in result.raters.items() if r.consistency]
    header = ("Rater", "Duplicates", "Same answer", "Within one")
    return Table(title, header, [row("All", result.consistency), *rows])


def _usage(result: Agreement) -> Table:
    usages = [("All", result.usage), *((name, r.usage) for name, r in result.raters.items())]
    rows: list[list[str | Shaded]] = []
    for name, usage in usages:
        counts = [usage.get(value, 0) for value in result.usage]
        rows.append([name, *(Shaded(str(n), n / sum(counts)) for n in counts)])
    caption = "How often each rating was given."
    return Table("Use of the scale", ("Rater", *result.usage), rows, caption, _fit(result.usage))


def _fit(labels: Iterable[str]) -> bool:
    """Whether a terminal has room for a column of each."""
    return sum(len(label) + 3 for label in labels) < 60


def _intended(found: Accuracy, ordered: bool) -> Iterator[Table]:
    caption = (
        f"Accuracy {percent(found.accuracy)} ({found.correct} of {found.ratings} ratings), "
        f"mean F1 {decimal(found.macro_f1)}."
    )
    if ordered:
        caption += (
            f" Within one level {percent(found.within_one)}, "
            f"mean absolute deviation {decimal(found.mean_absolute_deviation)}."
        )
    if order := found.monotonicity:
        caption += (
            f" Mean ratings {'rise' if order.increasing else 'do not rise'} with every intended "
            f"level (Spearman's rho {decimal(order.spearman)})."
        )
    yield Table(
        "Against the intended labels",
        ("Level" if ordered else "Label", "Intended", "Chosen", "Precision", "Recall", "F1"),
        [
            (label, str(s.intended), str(s.chosen), *map(decimal, (s.precision, s.recall, s.f1)))
            for label, s in found.by_label.items()
        ],
        caption,
    )
    yield _confusion(
        "Confusion matrix",
        found,
        "Each row is an intended label, and each column the one chosen. "
        "A darker cell holds more of its row.",
    )
    if found.by_context:
        yield from _contexts(found)


def _confusion(title: str, found: Accuracy, caption: str) -> Table:
    labels = found.confusion.labels
    rows: list[list[str | Shaded]] = [
        [label, *(Shaded(str(n), n / sum(counts) if any(counts) else None) for n in counts)]
        for label, counts in zip(labels, found.confusion.counts, strict=True)
    ]
    return Table(title, ("Intended", *labels), rows, caption, bool(caption) and _fit(labels))


def _contexts(found: Accuracy) -> Iterator[Table]:
    effect = found.context_effect
    if effect is None:
        caption = f"The context effect is undefined: {found.undefined['context_effect']}."
    else:
        caption = (
            f"χ²({effect.df}) = {effect.chi2:.2f}, p {p_value(effect.p)}, Cramér's V "
            f"{decimal(effect.cramers_v)}. The test treats ratings as independent, though they "
            "share raters and items, so p is optimistic."
        )
        if effect.smallest_expected < 5:
            caption += " An expected count is under 5, so p is also imprecise."
    rows = [
        (name, f"{share.correct} of {share.ratings}", percent(share.correct / share.ratings))
        for name, share in found.by_context.items()
    ]
    yield Table("Accuracy by context", ("Context", "As intended", "Accuracy"), rows, caption)
    if effect:
        pairs = [
            (" and ".join(p.groups), decimal(p.chi2, 2), p_value(p.p), p_value(p.p_bonferroni))
            for p in effect.pairs
        ]
        yield Table("Contexts in pairs", ("Pair", "χ²(1), Yates", "p", "Bonferroni p"), pairs)


def _groups(name: str, groups: Mapping[str, Group], ordered: bool) -> Table:
    rows = []
    for label, group in groups.items():
        r = group.reliability
        rows.append(
            (
                label,
                f"{decimal(r.fleiss_kappa)} ({r.kappa_items})",
                f"{decimal(r.alpha_ordinal if ordered else r.alpha_nominal)} ({r.alpha_items})",
                percent(r.exact_agreement),
                percent(group.intended.accuracy if group.intended else None),
            )
        )
    alpha = "Ordinal alpha" if ordered else "Nominal alpha"
    caption = f"Items used are in brackets. {UNDEFINED} is undefined; the JSON gives the reason."
    if not ordered and name == "behavior":
        caption += " With one intended label in a group, kappa and alpha run low: read F1 instead."
    header = (name.capitalize(), "Kappa", alpha, "Exact agreement", "Accuracy")
    return Table(f"By {name}", header, rows, caption)


def _ladders(overall: Accuracy, groups: Mapping[str, Group]) -> Table:
    levels = overall.confusion.labels
    low, high = float(levels[0]), float(levels[-1])
    rows: list[list[str | Shaded]] = []
    for behavior, group in groups.items():
        if order := group.intended and group.intended.monotonicity:
            means = [order.mean_by_intended.get(level) for level in levels]
            cells = [
                Shaded(decimal(mean, 2), None if mean is None else (mean - low) / (high - low))
                for mean in means
            ]
            rows.append([behavior, *cells, "yes" if order.increasing else "no"])
    caption = "The mean rating at each intended level. A working ladder rises at every step."
    return Table("Monotonicity", ("Behavior", *levels, "Rises"), rows, caption)
