"""From what the shapes and the reasoner found to problems at their places in the user's files."""

import functools
from collections.abc import Collection, Iterable, Mapping

from dileo.core.validation import consistency, messages
from dileo.core.validation.facts import Facts
from dileo.core.validation.rules import Rules
from dileo.core.validation.violation import Violation
from dileo.model import terms
from dileo.model.errors import Problem, Severity
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import CODER_GRAPHS, DS, last_part, mint


def errors(found: Iterable[Violation]) -> list[Violation]:
    return [violation for violation in found if violation.is_error]


def unless_entailed(rules: Rules, known: Facts, found: list[Violation]) -> list[Violation]:
    """A defined class, as a domain or range, is met by whatever other assertions put in it."""
    while doubtful := [v for v in errors(found) if _wanted(rules, v) & rules.logic.defined]:
        from dileo_ontology.reasoning.realisation import realise

        refused = {cause for violation in errors(found) for cause in violation.causes}
        stated = known.assertions(rules).items()
        others = {p: [(s, o) for s, o in pairs if (s, p, o) not in refused] for p, pairs in stated}
        members = functools.cache(realise(rules.logic, others).facts.members)
        met = {v for v in doubtful if any(v.value in members(c) for c in _wanted(rules, v))}
        if not met:
            break
        found = [violation for violation in found if violation not in met]
    return found


def _wanted(rules: Rules, violation: Violation) -> set[Term]:
    return set(map(terms.iri, rules.shapes[violation.shape].expected))


def contradictions(rules: Rules, known: Facts, reported: Iterable[Violation]) -> list[Violation]:
    """Contradictions among the assertions that the shapes have not already refused."""
    refused = {cause for violation in errors(reported) for cause in violation.causes}
    stated = (triple for triple in consistency.assertions(rules, known) if triple not in refused)
    found = []
    for clash in consistency.clashes(rules, stated):
        papers = sorted({known.paper_of(term) or "" for triple in clash for term in triple} - {""})
        others = f" (papers {', '.join(papers)})" if len(papers) > 1 else ""
        found.append(
            Violation(
                known.graph,
                clash[0][0],
                mint("shape", "consistent"),
                DS.ConsistencyConstraintComponent,
                causes=tuple(clash),
                message=messages.clash(rules.ontology, clash, known.types) + others,
                paper=papers[0] if papers else None,
            )
        )
    return found


def as_problems(found: Collection[Violation], places: Mapping[Quad, str]) -> list[Problem]:
    """One problem for each fault, at the place in the user's file that it came from."""
    by_subject: dict[Term, str] = {}
    for quad, place in places.items() if errors(found) else ():
        if place:
            by_subject.setdefault(quad[0], place)
            by_subject.setdefault(quad[2], place)
    problems = []
    for violation in found:
        graph = violation.graph
        exact = dict.fromkeys(places.get((*cause, graph), "") for cause in violation.causes)
        where = " and ".join(filter(None, exact)) or by_subject.get(violation.focus, "")
        if graph and not where:
            coder = graph.startswith(CODER_GRAPHS)
            where = f"the coding of {last_part(graph)}" if coder else terms.value(graph)
        severity: Severity = "error" if violation.is_error else "warning"
        problems.append(Problem(where, violation.message, severity, violation.paper))
    return sorted(dict.fromkeys(problems), key=Problem.sort_key)
