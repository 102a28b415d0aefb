"""How much of a graph a study's own shapes must see to judge a write.

Most shapes only follow links forwards from the node that they judge. A write can then change the
verdict only on nodes that lead to it, and those need only what they lead to.
"""

from collections.abc import Collection
from pathlib import Path

from dileo.core.store.database import Database
from dileo.core.validation.facts import LARGEST_NEIGHBOURHOOD, is_data
from dileo.core.validation.rules import Rules
from dileo.model import terms
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import DS, RDFS, SH
from dileo.readers.rdf import read_quads

_FORWARD = {
    getattr(SH, name)
    for name in """
    targetClass targetSubjectsOf path alternativePath zeroOrMorePath oneOrMorePath zeroOrOnePath
    property node not and or xone qualifiedValueShape qualifiedValueShapesDisjoint
    qualifiedMinCount qualifiedMaxCount class datatype nodeKind minCount maxCount minExclusive
    minInclusive maxExclusive maxInclusive minLength maxLength pattern flags languageIn uniqueLang
    equals disjoint lessThan lessThanOrEquals closed ignoredProperties hasValue in
    message severity deactivated name description order group defaultValue
    """.split()
}


def only_forwards(shapes: Collection[Path]) -> bool:
    """The class hierarchy that shapes see is that of the classes in use, so it too is far."""
    said = (quad for path in shapes for quad in read_quads(path))
    return all((p in _FORWARD or p not in SH) and o != RDFS.subClassOf for _, p, o, _ in said)


def around(
    db: Database, rules: Rules, graph: Term, changed: Collection[Quad], added: Collection[Quad]
) -> list[Quad] | None:
    """The stored statements that matter; None if that may be any. `added` is of any graph."""
    graphs = {graph, DEFAULT}  # a coder's graph speaks of papers that the default graph describes
    affected = seeds = {quad[0] for quad in changed}
    while seeds:
        if len(affected) > LARGEST_NEIGHBOURHOOD or not rules.named.isdisjoint(seeds):
            return None
        leading = (quad for name in graphs for quad in db.mentions(seeds, name))
        seeds = {quad[0] for quad in leading if is_data(quad)} - affected
        affected = affected | seeds
    individuals = {s for s, _, _ in rules.individual_types}
    seeds = affected | _objects(added)
    seen = set(seeds)
    found: list[Quad] = []
    while seeds:
        if len(seen) > LARGEST_NEIGHBOURHOOD or not individuals.isdisjoint(seeds):
            return None
        said = [
            quad
            for name in graphs
            for quad in db.describe(seeds, name)
            if quad[:3] not in rules.triples and (name == graph or quad[1] != DS.hasAnnotation)
        ]
        found += (quad for quad in said if quad[3] == graph)
        seeds = _objects(said) - seen
        seen |= seeds
    return found


def _objects(quads: Collection[Quad]) -> set[Term]:
    return {quad[2] for quad in quads if not terms.is_literal(quad[2])}
