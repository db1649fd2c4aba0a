"""A report in the terminal."""

from pathlib import Path

from aia_shared.reports.build import Report


def show_summary(report: Report, folder: Path) -> None:
    print(report.status, report.counts, folder)
