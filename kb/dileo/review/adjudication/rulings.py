"""What is remembered of each paper's adjudication, as triples."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from dileo.core.store.database import Database
from dileo.core.workspace import Workspace
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.provenance import stage_record
from dileo.model.records import Quote, Statement
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import (
    ADJUDICATION_GRAPH,
    DS,
    OA,
    PROV,
    RDFS,
    TYPE,
    coder_graph,
    last_part,
    mint,
    paper_id,
    paper_iri,
)
from dileo.review.adjudication.comparison import ByCoder, digest, fingerprint, quote_fingerprint
from dileo.review.adjudication.groups import Owner, group_key
from dileo.review.codings.quotes import describe_about, read_about
from dileo.review.codings.triples import TermsByName

GRAPH = ADJUDICATION_GRAPH


@dataclass
class Ruling:
    """Most statements are only fingerprinted, since a study may have millions.

    A rejected one is written out, so that it follows a class that is renamed or merged. The others
    are recognised under their terms' former names.
    """

    sources: set[str] = field(default_factory=set)  # the coders; none if it is not yet settled
    fingerprints: dict[str, set[str]] = field(default_factory=dict)
    rejected: dict[str, set[Statement]] = field(default_factory=lambda: defaultdict(set))
    matches: dict[tuple[Owner, str], str] = field(default_factory=dict)
    former_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    whole_digest: str = ""  # all that format 1 kept
    quads: dict[Term, list[Quad]] = field(default_factory=lambda: defaultdict(list))  # by type

    def seen(
        self, codings: ByCoder, accepted: set[Statement], as_stored: ByCoder
    ) -> dict[str, set[Statement]]:
        """What each coder had when the paper was settled, as far as it still matters."""
        known = self.sources & codings.keys()
        if self.whole_digest and self.whole_digest == _whole_digest(as_stored):
            return {coder: codings[coder] for coder in known}
        if not self.fingerprints:
            return {} if self.whole_digest else dict.fromkeys(known, accepted)
        prints = {each: self._prints(each) for each in accepted.union(*codings.values())}
        return {
            coder: {each for each in prints if prints[each] & held} | self.rejected[coder]
            for coder, held in self.fingerprints.items()
        }

    def had(self, coder: str, quote: Quote) -> bool:
        """Whether a coder had this quote or note when the paper was settled."""
        prints = (quote_fingerprint(quote, about) for about in self._prints(quote.about))
        return not self.fingerprints.get(coder, set()).isdisjoint(prints)

    def _prints(self, statement: Statement) -> set[str]:
        forms = [statement]
        for part in ("subject", "property", "object", "question") if self.former_names else ():
            names = self.former_names.get(getattr(statement, part, ""), ())
            changes: list[dict[str, Any]] = [{part: name} for name in names]
            forms += [form._replace(**change) for form in forms for change in changes]
        return set(map(fingerprint, forms))


class Rulings:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._db = workspace, workspace.db

    def papers(self) -> set[str]:
        """Those that have been settled or accepted."""
        pattern = terms.in_graph(GRAPH, "?record a ds:Adjudication ; ds:paper ?paper")
        rows = self._db.select(f"SELECT ?paper {{ {pattern} }}")
        return {paper_id(paper) or "" for (paper,) in rows}

    def read(self, papers: Iterable[str]) -> defaultdict[str, Ruling]:
        pattern = terms.in_graph(GRAPH, "VALUES ?paper { %s } ?s ds:paper ?paper ; ?p ?o")
        nodes: dict[Term, list[tuple[Term, Term]]] = defaultdict(list)
        query = f"SELECT ?s ?p ?o {{ {pattern} }}"
        for s, p, o in self._db.select_each(query, map(paper_iri, papers)):
            nodes[s].append((p, o))
        found: defaultdict[str, Ruling] = defaultdict(
            partial(Ruling, former_names=self._former_names())
        )
        ontology = self._workspace.ontology
        for node, said in nodes.items():
            own = dict(said)
            ruling = found[paper := paper_id(own[DS.paper]) or ""]
            ruling.quads[own.get(TYPE, "")] += [(node, p, o, GRAPH) for p, o in said]
            for p, o in said:
                if p == PROV.wasDerivedFrom:
                    ruling.sources.add(last_part(o))
                elif p == DS.comparedCodings:
                    ruling.whole_digest = terms.value(o)
                elif p == DS.seen:
                    prints, _, coder = terms.value(o).partition(" ")
                    ruling.fingerprints.setdefault(coder, set()).update(prints.split(","))
                elif p == DS.inGraph and (about := read_about(ontology, paper, own)):
                    ruling.rejected[last_part(o)].add(about)
                elif p == DS.inGraph and DS.group in own and RDFS.label in own:
                    group = last_part(o), terms.value(own[DS.group])
                    ruling.matches[group] = terms.value(own[RDFS.label])
        return found

    def _former_names(self) -> dict[str, list[str]]:
        """By a term's present name. A name that has since gone to another term is left out."""
        ontology, found = self._workspace.ontology, defaultdict(list)
        pattern = terms.in_graph(ADJUDICATION_GRAPH, "?s ds:formerNameOf ?term ; rdfs:label ?name")
        rows = self._db.select(f"SELECT ?term ?name {{ {pattern} }}")
        taken = set(map(ontology.name, (*ontology.classes, *ontology.properties) if rows else ()))
        for term, name in rows:
            if terms.value(name) not in taken:
                found[ontology.name(terms.value(term))].append(terms.value(name))
        return found

    def stage(
        self,
        change: Change,
        paper: str,
        old: Ruling,
        seen: Mapping[str, Set[Statement]],
        quoted: Mapping[str, Set[str]],
        rejected: Mapping[str, Set[Statement]],
        sources: Collection[str],
        by: str | None,
    ) -> None:
        change.remove([*old.quads[DS.Adjudication], *old.quads[DS.Rejection]])
        details = [(PROV.wasDerivedFrom, coder_graph(coder)) for coder in sources]
        for coder, coding in seen.items():
            prints = ",".join(sorted([*map(fingerprint, coding), *quoted.get(coder, ())]))
            details.append((DS.seen, terms.text(f"{prints} {coder}")))
        record = paper_iri(paper, "adjudication", "record")
        stage_record(change, record, DS.Adjudication, GRAPH, by, details)
        ontology = self._workspace.ontology
        names = TermsByName(ontology)
        for coder, turned_down in rejected.items():
            for each in turned_down:
                with suppress(KeyError):  # its term has left the ontology
                    said = [s for s in describe_about(each, ontology, names) if s[0] not in OA]
                    node = paper_iri(paper, "adjudication", "rejected", fingerprint(each))
                    _stage_node(change, node, DS.Rejection, coder, said)

    def stage_matches(
        self, change: Change, paper: str, old: Ruling, names: Mapping[tuple[Owner, str], str]
    ) -> None:
        change.remove(old.quads[DS.GroupMatch])
        for (coder, group), name in names.items():
            if coder and name != group:
                key = group_key(group)
                node = paper_iri(paper, "adjudication", "group", digest(repr((coder, key))))
                said = [(DS.group, terms.text(key)), (RDFS.label, terms.text(name))]
                _stage_node(change, node, DS.GroupMatch, coder, said)


def stage_former_name(db: Database, change: Change, name: str, term: Term) -> None:
    """For a term that is renamed or merged after some paper was settled."""
    if db.has_match("?record ds:seen ?prints", ADJUDICATION_GRAPH):
        node = mint("former-name", digest(name))
        change.add(node, RDFS.label, terms.text(name), ADJUDICATION_GRAPH)
        change.add(node, DS.formerNameOf, term, ADJUDICATION_GRAPH)


def _stage_node(
    change: Change, node: Term, kind: Term, coder: str, said: list[tuple[Term, Term]]
) -> None:
    paper = paper_iri(paper_id(node) or "")
    for p, o in ((TYPE, kind), (DS.paper, paper), (DS.inGraph, coder_graph(coder)), *said):
        change.add(node, p, o, GRAPH)


def _whole_digest(codings: ByCoder) -> str:
    return digest(repr(sorted((c, repr(a[1:])) for c, coding in codings.items() for a in coding)))
