"""What is wrong with an ontology, or missing from it."""

from dataclasses import dataclass

from dileo_ontology.check_rules import RULES, Severity
from dileo_ontology.explanations import why_inconsistent, why_unsatisfiable
from dileo_ontology.ontology import Ontology

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


@dataclass(frozen=True)
class Finding:
    where: str
    message: str
    severity: Severity
    rule: str


@dataclass(frozen=True)
class Checked:
    consistent: bool | None  # None if the reasoner cannot handle the ontology
    classes: int
    properties: int
    facets: tuple[str, ...]
    unsatisfiable: tuple[str, ...]
    problems: tuple[Finding, ...]  # the gravest first

    def fails_on(self, severity: Severity) -> bool:
        grave = SEVERITIES[: SEVERITIES.index(severity) + 1]
        return any(finding.severity in grave for finding in self.problems)


def check(ontology: Ontology) -> Checked:
    consistent, unsatisfiable, findings = _reason(ontology)
    for rule, (severity, faults) in RULES.items():
        findings += [Finding(where, what, severity, rule) for where, what in faults(ontology)]
    return Checked(
        consistent=consistent,
        classes=len(ontology.classes),
        properties=len(ontology.properties),
        facets=tuple(map(ontology.name, ontology.facets)),
        unsatisfiable=tuple(map(ontology.name, unsatisfiable)),
        problems=tuple(findings),
    )


def _reason(ontology: Ontology) -> tuple[bool | None, tuple[str, ...], list[Finding]]:
    verdict = ontology.classification
    if verdict.consistent is None:
        return None, (), [Finding("", verdict.refusal, "error", "not-owl-dl")]
    if not verdict.consistent:
        return False, (), [Finding("", why_inconsistent(ontology), "error", "inconsistent")]
    empty = tuple(
        iri
        for iri in verdict.unsatisfiable
        if iri in ontology.classes or iri in ontology.paper_classes
    )
    findings = [
        Finding(ontology.name(iri), message, "error", "unsatisfiable")
        for iri, message in why_unsatisfiable(ontology, empty)
    ]
    return True, empty, findings
