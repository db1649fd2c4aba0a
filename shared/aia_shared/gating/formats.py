"""A gate's decision as JUnit XML and as Markdown. Neither holds a prompt or a reply."""

import re
from xml.etree import ElementTree

from aia_shared.comparison.terminal import one_line
from aia_shared.gating.checks import Decision
from aia_shared.text import well_formed

_NOT_IN_XML = re.compile("[\ufffe\uffff]")
# Signs that start markup, a table cell, a link, a mention, an emoji or a formula.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#@$!]|:(?! )|(?<=www)\.", re.IGNORECASE)
# An undecided check is an error: a pipeline shows a skipped one as fine.
_ELEMENTS = {"crossed": "failure", "undecided": "error"}


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", one_line(well_formed(text)))


def junit_xml(decision: Decision) -> bytes:
    totals = {
        "tests": str(len(decision.checks)),
        "failures": str(decision.count("crossed")),
        "errors": str(decision.count("undecided")),
    }
    root = ElementTree.Element("testsuites", totals, name="aia")
    name = _plain(decision.audit_name)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=name, skipped="0")
    for check in decision.checks:
        case = ElementTree.SubElement(suite, "testcase", classname="aia.limits", name=check.name)
        detail = _plain(check.detail)
        if element := _ELEMENTS.get(check.state):
            ElementTree.SubElement(case, element, type=check.state, message=detail).text = detail
        else:
            ElementTree.SubElement(case, "system-out").text = detail
    if decision.notes:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(map(_plain, decision.notes))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _inert(text: str) -> str:
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", _plain(text))


def markdown_summary(decision: Decision) -> bytes:
    lines = [f"## {decision.headline}", "", f"Audit: {_inert(decision.audit_name)}", ""]
    for note in decision.notes:
        lines += [f"> Note: {_inert(note)}", ""]
    lines += ["| Result | Limit | Evidence |", "|---|---|---|"]
    for check in decision.checks:
        state = check.state if check.state == "passed" else f"**{check.state}**"
        lines.append(f"| {state} | `{check.name}` | {_inert(check.detail)} |")
    lines += ["", "A pass describes the sampled replies. It certifies nothing.", ""]
    return "\n".join(lines).encode()
