"""A whole coding as arrays, which is quick to read, to keep and to mine."""

from __future__ import annotations

import contextlib
import hashlib
import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import dileo_queries
from dileo import files, terms
from dileo.codings.names import name_of
from dileo.errors import DileoError
from dileo.records import Annotation
from dileo.store.database import Database
from dileo.terms import Term
from dileo.vocabulary import OWL, paper_id
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.study import Study

Integers = NDArray[np.int32]


@dataclass(frozen=True)
class CodingTable:
    """Individuals are numbered; the other numbers index the lists of papers, IRIs and groups."""

    papers: list[str]
    iris: list[str]
    groups: list[str]  # "" for none
    individuals: Integers  # paper, group
    types: Integers  # individual, class
    links: Integers  # individual, canonical property, individual of the same paper

    def class_links(self) -> Iterator[tuple[int, int, int, int]]:
        """Each link as its first individual and three IRIs."""
        classes: list[tuple[int, ...]] = [()] * len(self.individuals)
        for individual, kind in self.types.tolist():
            classes[individual] += (kind,)
        for start, link, end in zip(*self.links.T.tolist(), strict=True):
            for subject in classes[start]:
                yield from ((start, subject, link, object) for object in classes[end])

    def annotations(self, ontology: Ontology) -> dict[str, set[Annotation]]:
        names = [name_of(ontology, iri) for iri in self.iris]
        papers = [self.papers[paper] for paper in self.individuals[:, 0].tolist()]
        groups = [self.groups[group] or None for group in self.individuals[:, 1].tolist()]
        found: dict[str, set[Annotation]] = {paper: set() for paper in self.papers}
        for n, kind in zip(*self.types.T.tolist(), strict=True):
            found[papers[n]].add(Annotation(papers[n], names[kind], None, None, groups[n]))
        for n, s, p, o in self.class_links():
            found[papers[n]].add(Annotation(papers[n], names[s], names[p], names[o], groups[n]))
        return found


def accepted_table(study: Study) -> CodingTable:
    """The accepted coding; the queries run again only after the data has changed."""
    path = study.cache / "coding.npz"
    with study.session():
        key = study.db.data_revision() + hashlib.sha256(_matrix_query().encode()).hexdigest()
        unusable = contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
        with unusable, np.load(path) as kept:
            kept_key, *lists = json.loads(kept["lists"].tobytes())
            if kept_key == key:
                papers, iris, groups = lists
                return CodingTable(papers, iris, groups, *(kept[name] for name in _ARRAYS))
        table = read_table(study.db, study.ontology, terms.DEFAULT)
    text = json.dumps([key, table.papers, table.iris, table.groups]).encode()
    with contextlib.suppress(DileoError), files.replacing(path) as scratch:
        arrays = {name: getattr(table, name) for name in _ARRAYS}
        np.savez(scratch, lists=np.frombuffer(text, np.uint8), **arrays)
    return table


_ARRAYS = ("individuals", "types", "links")


def _matrix_query() -> str:
    return dileo_queries.shipped()["matrix"].text


def read_table(db: Database, ontology: Ontology, graph: Term) -> CodingTable:
    def select(variables: str, pattern: str) -> list[tuple[Term, ...]]:
        return db.select(f"SELECT {variables} {{ {terms.in_graph(graph, pattern)} }}")

    papers: dict[Term, int] = {}
    iris: dict[Term, int] = {}
    groups = {'""': 0}
    numbers: dict[Term, int] = {}
    owners: list[int] = []
    types: list[int] = []
    links: list[int] = []
    with db.session():
        typed = "?paper ds:hasAnnotation ?s . ?s a ?class"
        for paper, kind, s in (
            select("?paper ?class ?s", typed) if graph else db.select(_matrix_query())
        ):
            if kind in OWL:
                continue
            owner = papers.setdefault(paper, len(papers))
            # RDF may give one individual to several papers; it then counts for each.
            key = s if s not in numbers or owners[numbers[s]] == owner else paper + s
            if key not in numbers:
                numbers[key] = len(owners)
                owners.append(owner)
            types += numbers[key], iris.setdefault(kind, len(iris))
        individuals = np.column_stack([owners, np.zeros(len(owners))]).astype(np.int32)
        for s, group in select("?s ?group", "?s ds:group ?group"):
            if s in numbers:
                individuals[numbers[s], 1] = groups.setdefault(group, len(groups))
        paper_terms = list(papers)
        for (p,) in select("DISTINCT ?p", "?s ?p ?o"):
            link = ontology.properties.get(terms.value(p))
            if link is None or link.kind != "object":
                continue
            canonical = iris.setdefault(terms.iri(link.canonical), len(iris))
            for s, o in select("?o ?s" if link.inverted else "?s ?o", f"?s {p} ?o"):
                if (start := numbers.get(s)) is not None and (end := numbers.get(o)) is not None:
                    if owners[start] != owners[end]:
                        start = numbers.get(paper_terms[owners[end]] + s, start)
                        end = numbers.get(paper_terms[owners[start]] + o, end)
                    if owners[start] == owners[end]:
                        links += start, canonical, end
    return CodingTable(
        [paper_id(paper) or terms.value(paper) for paper in papers],
        [terms.value(iri) for iri in iris],
        [terms.value(group) for group in groups],
        individuals,
        np.array(types, np.int32).reshape(-1, 2),
        np.array(links, np.int32).reshape(-1, 3),
    )
