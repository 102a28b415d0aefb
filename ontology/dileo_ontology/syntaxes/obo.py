"""OBO, read by py-horned-owl. The clauses that it skips or misreads are added or reported."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pyoxigraph import Literal, Triple

from dileo_ontology.index import TripleIndex, list_triples, triple
from dileo_ontology.syntaxes.owl import parse_owl
from dileo_ontology.syntaxes.parsed import Parsed
from dileo_ontology.vocabulary import EQUIVALENT_PROPERTY, OBO, OBO_IN_OWL, OWL

_MERGED = OBO + "IAO_0000227"
_CHAINS = ("transitive_over", "holds_over_chain", "equivalent_to_chain")
_PAIRS = {"equivalent_to": EQUIVALENT_PROPERTY, "disjoint_from": OWL + "propertyDisjointWith"}
_NO_COUNTERPART = {
    "header": ("owl-axioms", "treat-xrefs-as-"),
    "Typedef": (
        *("disjoint_over", "union_of", "intersection_of", "is_anti_symmetric"),
        *("expand_assertion_to", "expand_expression_to"),
    ),
}
_QUANTIFIER = re.compile(r"\{[^}]*\b(\w*[cC]ardinality|all_only)\s*=")


class _Clause(NamedTuple):
    line: int
    stanza: str  # Term, Typedef, Instance or header
    id: str
    tag: str
    value: str


def _clauses(lines: list[str]) -> Iterator[_Clause]:
    stanza, identifier = "header", ""
    for number, line in enumerate(lines, 1):
        tag, colon, value = line.strip().partition(":")
        if tag.startswith("["):
            stanza = tag[1:].partition("]")[0]
        elif tag == "id":
            identifier = next(iter(value.split()), "")
        elif colon:
            yield _Clause(number, stanza, identifier, tag, value)


def parse_obo(text: str) -> Parsed:
    lines = re.split(r"\r\n?|\n", text)
    clauses = list(_clauses(lines))
    left_out = _quantified(clauses)
    for clause in left_out:
        lines[clause.line - 1] = ""
    parsed = parse_owl("\n".join(lines) + "\n", "obo", "OBO")
    index = TripleIndex(parsed.triples)
    # An alt_id is another name for its term, not a class of its own.
    aliases = {f"<{iri}>" for iri, reason in index.pairs(OBO + "IAO_0000231") if reason == _MERGED}
    parsed.triples = [t for t in parsed.triples if str(t.subject) not in aliases]
    ids = {v.value: str(s) for s, v in index.pairs(OBO_IN_OWL + "id") if isinstance(v, Literal)}
    for clause in clauses:
        if clause.tag.startswith(_NO_COUNTERPART.get(clause.stanza, ())):
            left_out.append(clause)
        elif clause.stanza == "Typedef" and clause.tag in (*_CHAINS, *_PAIRS):
            axiom = _property_axiom(clause, ids)
            parsed.triples += axiom
            if not axiom or clause.tag == "equivalent_to_chain":
                left_out.append(clause)
    parsed.warnings += _report(left_out)
    return parsed


def _quantified(clauses: list[_Clause]) -> list[_Clause]:
    """Every quantifier would be read as "some". A definition is left out whole or not at all."""
    found = {
        clause
        for clause in clauses
        if clause.tag in ("relationship", "intersection_of") and _QUANTIFIER.search(clause.value)
    }
    defined = {clause.id for clause in found if clause.tag == "intersection_of"}
    return [c for c in clauses if c in found or (c.tag == "intersection_of" and c.id in defined)]


def _property_axiom(clause: _Clause, ids: dict[str, str]) -> list[Triple]:
    names = [clause.id, *re.split("[!{]", clause.value)[0].split()]
    if len(names) < 2 or not ids.keys() >= set(names):
        return []
    subject, *others = (ids[name] for name in names)
    if clause.tag in _PAIRS:
        return [triple(subject, _PAIRS[clause.tag], others[0])]
    head, cells = list_triples([subject, *others] if clause.tag == "transitive_over" else others)
    return [triple(subject, OWL + "propertyChainAxiom", head), *cells]


def _report(left_out: list[_Clause]) -> list[str]:
    lines = defaultdict(list)
    for clause in sorted(left_out):
        lines[clause.tag].append(str(clause.line))
    return [
        f"line{'s' * (len(numbers) > 1)} {', '.join(numbers)}: "
        f"{tag} is not carried over{' in full' * (tag == 'equivalent_to_chain')} to OWL"
        for tag, numbers in lines.items()
    ]
