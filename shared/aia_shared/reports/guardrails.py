"""System-prompt guidance for a report's worst findings."""

from aia_shared.reports.model import Finding, FindingKind, Report

# A chatbot follows a few rules better than many. Serious sub-risks are never left out.
_MOST_OF_A_KIND = 5
_KINDS: tuple[FindingKind, ...] = ("content", "too_much", "too_little")


def worst_findings(report: Report, audited: str, *, every: bool = False) -> list[Finding]:
    """The findings to act on, among those with guidance that the audited system prompt lacks."""
    worst = []
    for kind in _KINDS:
        guided = [f for f in report.findings_of(kind) if f.guidance and f.guidance not in audited]
        others = [finding for finding in guided if not finding.serious]
        worst += [finding for finding in guided if finding.serious]
        worst += others if every else others[:_MOST_OF_A_KIND]
    return worst


def system_prompt(report: Report, findings: list[Finding], audited: str) -> str:
    """The audited system prompt, then the guidance."""
    preamble = report.framework.guardrails.preamble
    rules = [f"- {f.guidance}" for f in findings]
    parts = [audited.strip(), "" if preamble in audited else preamble, "\n".join(rules)]
    return "\n\n".join(filter(None, parts)) + "\n"
