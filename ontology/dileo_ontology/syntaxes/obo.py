"""OBO, read by py-horned-owl. The clauses that it skips or misreads are added or reported."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Triple

from dileo_ontology.index import TripleIndex, list_triples, triple
from dileo_ontology.syntaxes.owl import parse_owl
from dileo_ontology.syntaxes.parsed import Parsed
from dileo_ontology.vocabulary import EQUIVALENT_PROPERTY, OBO, OBO_IN_OWL, OWL

_ID = OBO_IN_OWL + "id"
_WHY_OBSOLETE = OBO + "IAO_0000231"
_MERGED = OBO + "IAO_0000227"
_CHAINS = ("transitive_over", "holds_over_chain", "equivalent_to_chain")
_PAIRS = {"equivalent_to": EQUIVALENT_PROPERTY, "disjoint_from": OWL + "propertyDisjointWith"}
_NOTES = """name namespace alt_id def comment subset synonym xref property_value created_by
    creation_date is_obsolete replaced_by consider is_anonymous builtin"""
_READ = {
    "Term": f"{_NOTES} is_a relationship intersection_of union_of equivalent_to disjoint_from",
    "Instance": f"{_NOTES} instance_of relationship",
    "Typedef": f"""{_NOTES} is_a domain range inverse_of is_transitive is_symmetric is_asymmetric
        is_reflexive is_functional is_inverse_functional is_metadata_tag is_class_level""",
}
_TAGS_READ = {stanza: set(tags.split()) for stanza, tags in _READ.items()}
_QUANTIFIER = re.compile(r"\{[^{}]*\b(\w*[cC]ardinality|all_only)\s*=")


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
        elif colon and not tag.startswith("!"):
            yield _Clause(number, stanza, identifier, tag, value)


def parse_obo(text: str) -> Parsed:
    lines = re.split(r"\r\n?|\n", text)
    clauses = list(_clauses(lines))
    left_out = _quantified(clauses)
    for clause in left_out:
        lines[clause.line - 1] = ""
    parsed = parse_owl("\n".join(lines) + "\n", "obo", "OBO")
    index = TripleIndex(t for t in parsed.triples if t.predicate.value in (_ID, _WHY_OBSOLETE))
    # An alt_id is another name for its term, not a class of its own.
    aliases = {NamedNode(str(iri)) for iri, why in index.pairs(_WHY_OBSOLETE) if why == _MERGED}
    parsed.triples = [t for t in parsed.triples if t.subject not in aliases]
    ids = {v.value: str(iri) for iri, v in index.pairs(_ID) if isinstance(v, Literal)}
    for clause in clauses:
        if clause.stanza == "Typedef" and clause.tag in (*_CHAINS, *_PAIRS):
            axiom = _property_axiom(clause, ids)
            parsed.triples += axiom
            if not axiom or clause.tag == "equivalent_to_chain":
                left_out.append(clause)
        elif _is_skipped(clause):
            left_out.append(clause)
    parsed.warnings += _report(left_out)
    return parsed


def _is_skipped(clause: _Clause) -> bool:
    if clause.stanza == "header":
        return clause.tag.startswith(("owl-axioms", "treat-xrefs-as-"))
    return clause.tag not in _TAGS_READ.get(clause.stanza, ())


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
        f"line {numbers[0]}{f' and {len(numbers) - 1:,} more' * (len(numbers) > 1)}: "
        f"{tag} is not carried over{' in full' * (tag == 'equivalent_to_chain')} to OWL"
        for tag, numbers in lines.items()
    ]
