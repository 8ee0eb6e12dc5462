"""An audit as JUnit XML, for CI."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fairverse_pipeline.audit import text
from fairverse_pipeline.audit.verdict import GAP, TOO_FEW

# XML 1.0 has no way to write these.
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(report: Mapping[str, Any]) -> str:
    """A test for each threshold; with no threshold, one for each audited system's verdict."""
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name="fairverse audit")

    def add(mode: str, name: str, outcome: str | None, message: str = "") -> None:
        case = SubElement(suite, "testcase", classname=mode, name=name)
        verdict = text.verdict({**report, "default_mode": mode})
        if outcome:
            SubElement(case, outcome, message=message or verdict).text = verdict

    for found in report.get("thresholds", []):
        outcome = "failure" if found["failed"] else None
        add(found["mode"], found["if"], outcome, text.threshold(found))
    if not report.get("thresholds"):
        for mode in report.get("audited", [text.lead_mode(report)]):
            outcome = {GAP: "failure", TOO_FEW: "skipped"}.get(report["gap_tests"][mode]["outcome"])
            add(mode, "treats groups alike", outcome)
    suite.set("tests", str(len(suite)))
    for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    SubElement(suite, "system-out").text = "\n".join([report["verdict"], *text.notes(report)])
    indent(suites)
    return _FORBIDDEN.sub("\ufffd", tostring(suites, "unicode")) + "\n"
