"""The report as JUnit XML. Whatever makes the exit code non-zero is a failure or an error here, too."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from entitykit.contract.spec import Requirement
from entitykit.reports.causes import facts_text
from entitykit.reports.model import CaseResult, Report
from entitykit.reports.verdicts import basis, verdicts

_TAGS = {"failed": "failure", "errored": "error", "skipped": "skipped", "expected_failure": "skipped"}


def render(report: Report) -> str:
    root = Element("testsuites", name=f"{report.subject} ({report.provenance})", time=f"{report.seconds:.3f}")
    requirements = {requirement.id: requirement for requirement in report.requirements}
    properties = _properties(report)
    for profile, cases in report.by_profile().items():
        suite = _suite(root, profile, properties)
        for case in cases:
            _case(suite, case, requirements.get(case.problem.requirement) if case.problem else None)
    if troubles := [
        *report.unmet,
        *report.stale,
        *report.unchecked,
        *([report.conclusion] if report.exit_code == 2 else []),
    ]:
        suite = _suite(root, "run", properties)
        for trouble in troubles:
            SubElement(SubElement(suite, "testcase", classname="run", name=trouble), "failure", message=trouble)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    for suite in root:
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _properties(report: Report) -> dict[str, str]:
    properties = {key: getattr(report, key) for key in ("kit_version", "spec_version", "cases_digest")}
    properties |= {"partial": "; ".join(report.partial), "volatile": "true" * report.volatile}
    properties |= {"not_checked": "; ".join(report.not_staged), "basis": " ".join(basis(report))}
    properties |= {f"verdict: {verdict.name}": verdict.status for verdict in verdicts(report)}
    return {name: value for name, value in properties.items() if value}


def _suite(root: Element, name: str, properties: dict[str, str]) -> Element:
    suite = SubElement(root, "testsuite", name=name)
    listed = SubElement(suite, "properties")
    for key, value in properties.items():
        SubElement(listed, "property", name=key, value=value)
    return suite


def _case(suite: Element, case: CaseResult, requirement: Requirement | None) -> None:
    element = SubElement(suite, "testcase", classname=case.profile, name=case.id, time=f"{case.seconds:.3f}")
    details = facts_text(case, requirement)
    if case.status == "warned":
        SubElement(element, "system-out").text = f"Warning: a SHOULD was missed.\n{details}"
    elif case.status in _TAGS:
        message = case.reason or (case.problem.summary if case.problem else "")
        SubElement(element, _TAGS[case.status], type=case.status, message=message).text = details or None
