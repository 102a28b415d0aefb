"""How many papers use each term of the ontology."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from dileo.records import Annotation
from dileo_ontology import Ontology


@dataclass(frozen=True)
class Usage:
    coded: int
    papers: Counter[str]  # by IRI; a class counts the papers of its subclasses too, each once
    about: str  # the study's description, which says who coded it


def count_usage(
    ontology: Ontology, coding: Mapping[str, Collection[Annotation]], about: str
) -> Usage:
    implied = {term.name: {iri, *ontology.ancestors(iri)} for iri, term in ontology.classes.items()}
    links = {term.name: iri for iri, term in ontology.properties.items()}
    papers: Counter[str] = Counter()
    for annotations in coding.values():
        papers.update(set().union(*(implied.get(each.subject, ()) for each in annotations)))
        papers.update({links[each.property] for each in annotations if each.property in links})
    return Usage(len(coding), papers, about)
