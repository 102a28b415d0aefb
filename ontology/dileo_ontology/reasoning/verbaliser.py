"""Axioms as English sentences, in the ontology's own names."""

import re
from typing import TYPE_CHECKING

from dileo_ontology.labels import local_name
from dileo_ontology.reasoning.axiom_reader import LogicalAxiom
from dileo_ontology.reasoning.expressions import NOTHING, THING, Concept, Expression, Role

if TYPE_CHECKING:
    from dileo_ontology.ontology import Ontology

_BOUNDS = {"minInclusive": ">=", "minExclusive": ">", "maxInclusive": "<=", "maxExclusive": "<"}


def with_article(noun: str) -> str:
    return f"{'an' if noun.lstrip(chr(39))[:1].lower() in tuple('aeio') else 'a'} {noun}"


class Verbaliser:
    def __init__(self, ontology: "Ontology") -> None:
        self._ontology = ontology

    def name(self, term: str) -> str:
        """A name that is only a number, as in OBO, gives way to the label."""
        if term.startswith('"'):
            text, _, suffix = term[1:].rpartition('"')
            return text if suffix.startswith("^") else f'"{text}"'
        iri, name = term[1:-1], self._ontology.name(term[1:-1])
        known = self._ontology.classes.get(iri) or self._ontology.properties.get(iri)
        return f"'{known.label}'" if known and re.search(r"[_:]\d{4,}$", name) else name

    def axiom(self, axiom: LogicalAxiom) -> str:
        if axiom.is_opaque:
            kind = {"hasKey": "key", "Imp": "rule"}.get(axiom.kind, "axiom")
            return f"The {kind} about {', '.join(sorted(map(self.name, axiom.mentions)))}"
        if axiom.exclusions:
            roles = dict.fromkeys(role for pair in axiom.exclusions for role in pair)
            return f"No two of these hold together: {'; '.join(self._link(r) for r in roles)}"
        if axiom.chains:
            steps, whole = axiom.chains[0]
            nodes = ["x", *(f"z{n or ''}" for n in range(len(steps) - 1)), "y"]
            body = " and ".join(self._link(step, *nodes[n : n + 2]) for n, step in enumerate(steps))
            return f"If {body}, then {self._link(whole)}" + ", and the reverse" * len(
                axiom.chains[1:]
            )
        if len(axiom.inclusions) > 1:
            whole_class, definition = axiom.inclusions[0]
            text = f"{self._noun(whole_class)} is by definition {self._noun(definition)}"
            return (
                text[0].upper() + text[1:] + ", and never two of these" * len(axiom.inclusions[2:])
            )
        return self._inclusion(*axiom.inclusions[0])

    def _link(self, role: Role, start: str = "x", end: str = "y") -> str:
        start, end = (end, start) if role.inverse else (start, end)
        return f"{start} {self.name(role.property)} {end}"

    def _inclusion(self, narrow: Concept, broad: Concept) -> str:
        if isinstance(narrow, str):
            subject = "Everything" if narrow == THING else f"Every {self.name(narrow)}"
        elif broad == NOTHING:
            if narrow.operator == "several":
                return f"Nothing is two of these: {', '.join(map(self._noun, narrow.parts))}"
            if narrow.operator == "and":
                return f"Nothing is both {' and '.join(map(self._operand, narrow.parts))}"
            return f"Nothing {self._verb(narrow)}"
        elif narrow.operator == "one":
            subject = self._noun(narrow)
        else:
            subject = f"Whatever {self._verb(narrow)}"
        return f"{subject} {self._verb(broad)}"

    def _verb(self, concept: Concept) -> str:
        if isinstance(concept, str) or not concept.role.property:
            return "is impossible" if concept == NOTHING else f"is {self._noun(concept)}"
        link = self.name(concept.role.property)
        link = f"is reached along {link} from" if concept.role.inverse else link
        if concept.operator == "self":
            return f"{link} itself"
        filler = concept.parts[0]
        if (concept.operator, concept.number) == ("min", 1):
            return f"{link} {self._operand(filler)}"
        amount = {"min": f"at least {concept.number}", "max": f"at most {concept.number}"}
        what = self.name(filler) if isinstance(filler, str) else f"({self._noun(filler)})"
        what = "thing" + "s" * (concept.number != 1) if filler == THING else what
        return f"{link} {amount.get(concept.operator, 'only')} {what}"

    def _operand(self, concept: Concept) -> str:
        simple = isinstance(concept, str) or concept.operator in ("one", "data")
        return self._noun(concept) if simple else f"({self._noun(concept)})"

    def _noun(self, concept: Concept) -> str:
        if isinstance(concept, str):
            return "something" if concept == THING else with_article(self.name(concept))
        parts = concept.parts
        match concept.operator:
            case "one":
                return " or ".join(self.name(str(member)) for member in parts)
            case "data":
                return self._data_range(*map(str, parts))
            case "not":
                return f"not {self._operand(parts[0])}"
            case "or":
                return " or ".join(map(self._operand, parts))
        parts = parts if concept.operator == "and" else (concept,)
        verbs = [part for part in parts if isinstance(part, Expression) and part.role.property]
        nouns = " and ".join(self._operand(part) for part in parts if part not in verbs)
        return " that ".join(
            filter(None, [nouns or "something", " and ".join(map(self._verb, verbs))])
        )

    def _data_range(self, datatype: str, *facets: str) -> str:
        words = [local_name(facet[1:-1]) for facet in facets[::2]]
        limits = zip(words, map(self.name, facets[1::2]), strict=True)
        bounds = " and".join(f" {_BOUNDS.get(word, 'with ' + word)} {n}" for word, n in limits)
        return with_article(local_name(datatype[1:-1])) + bounds
