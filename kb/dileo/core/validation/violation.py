"""One finding of SHACL or of the reasoner, and the standard report of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pyoxigraph as ox

from dileo.model import nodes, terms
from dileo.model.errors import Problem
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import BLANKS, DS, PREFIXES, SH, TYPE, mint


@dataclass(frozen=True)
class Violation:
    graph: Term
    focus: Term
    shape: Term
    component: Term
    path: Term = ""
    value: Term = ""
    severity: Term = SH.Violation
    causes: tuple[Triple, ...] = ()  # the statements to mend
    message: str = field(default="", compare=False)
    paper: str | None = field(default=None, compare=False)

    @property
    def is_error(self) -> bool:
        return self.severity not in (SH.Warning, SH.Info)

    @property
    def is_clash(self) -> bool:
        return self.component == DS.ConsistencyConstraintComponent


def shacl_report(violations: Iterable[Violation], others: Iterable[Problem] = ()) -> str:
    """A SHACL validation report in Turtle. Warnings are listed, and do not stop conformance."""
    unread = (mint("shape", "readable"), DS.ReadableConstraintComponent)
    violations = [*violations] + [
        Violation("", terms.text(str(problem)), *unread, message=problem.message)
        for problem in others
        if problem.severity == "error"
    ]
    results = {
        (v.graph, v.focus, v.shape, v.component, v.path, v.value, v.is_clash and v.causes): v
        for v in violations
    }.values()
    conforms = not any(violation.is_error for violation in results)
    report = f"{BLANKS}report>"
    triples = [
        (report, TYPE, SH.ValidationReport),
        (report, SH.conforms, terms.literal(conforms)),
        (report, SH.conformanceDisallows, SH.Violation),
        *((report, SH.result, f"{BLANKS}result{n}>") for n in range(len(results))),
    ]
    for n, violation in enumerate(results):
        fields = {
            TYPE: SH.ValidationResult,
            SH.resultSeverity: violation.severity,
            SH.focusNode: violation.focus,
            SH.resultPath: violation.path,
            SH.value: violation.value,
            SH.sourceShape: violation.shape,
            SH.sourceConstraintComponent: violation.component,
            SH.resultMessage: terms.text(violation.message),
            DS.inGraph: violation.graph,
        }
        triples += [(f"{BLANKS}result{n}>", p, o) for p, o in fields.items() if o]
    text = nodes.ntriples(triples)
    parsed = ox.parse(text, ox.RdfFormat.N_TRIPLES)
    return (ox.serialize(parsed, format=ox.RdfFormat.TURTLE, prefixes=PREFIXES) or b"").decode()
