"""A glossary entry, and the statements that store it: a SKOS concept with its source."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dileo.core.store.database import Database
from dileo.model import terms
from dileo.model.terms import Quad, Term, Triple
from dileo.model.vocabulary import (
    DCTERMS,
    DS,
    OA,
    PROV,
    SKOS,
    TYPE,
    last_part,
    mint,
    paper_id,
    paper_iri,
)

ABBREVIATION = "abbreviation"  # the type of an entry that has only a long form


@dataclass(frozen=True, slots=True)
class Entry:
    """`quote` is the sentence as the paper has it, and stays when `text` is edited."""

    id: str
    term: str
    text: str
    type: str | None = None  # None for the author's own
    lang: str | None = None
    paper: str | None = None
    score: float | None = None
    quote: str | None = None
    start: int | None = None
    end: int | None = None
    page: int | None = None
    section: str | None = None
    long_form: str | None = None  # if the term is an abbreviation
    also_in: tuple[str, ...] = field(default=(), compare=False)  # a candidate's other sources

    @property
    def heading(self) -> str:
        """The term, with its long form unless the text gives it."""
        return heading(self.term, self.long_form, self.text)


def heading(term: str, long_form: str | None, text: str) -> str:
    is_needed = long_form and long_form.casefold() not in " ".join(text.casefold().split())
    return f"{term} ({long_form})" if is_needed else term


def entry_id(paper: str | None, content: str) -> str:
    """The id names the paper, so that a candidate is found again without reading the others."""
    digest = hashlib.blake2s(" ".join(content.split()).encode(), digest_size=4).hexdigest()
    return f"{paper}:{digest}" if paper else digest


def wording_of(id: str) -> str:
    """Equal for the same sentence, or the same abbreviation, in any paper."""
    return id.rpartition(":")[2]


def paper_of(id: str) -> str | None:
    return id.rpartition(":")[0] or None


def entry_iri(id: str, *parts: str) -> Term:
    paper, _, digest = id.rpartition(":")
    if paper:
        return paper_iri(paper, "definition", digest, *parts)
    return mint("definition", digest, *parts)


def id_of(concept: Term) -> str:
    paper = paper_id(concept)
    return f"{paper}:{last_part(concept)}" if paper else last_part(concept)


def scheme_iri(glossary: str) -> Term:
    return mint("glossary", glossary)


def scheme_statements(glossary: str) -> Iterator[Triple]:
    yield scheme_iri(glossary), TYPE, SKOS.ConceptScheme
    yield scheme_iri(glossary), DCTERMS.title, terms.text(glossary)


def statements(entry: Entry, glossaries: Iterable[Term]) -> Iterator[Triple]:
    concept, passage, selector = _nodes(entry.id)
    yield concept, TYPE, SKOS.Concept
    yield concept, SKOS.prefLabel, terms.text(entry.term, lang=entry.lang)
    yield concept, SKOS.definition, terms.text(entry.text, lang=entry.lang)
    if entry.long_form:
        yield concept, SKOS.altLabel, terms.text(entry.long_form, lang=entry.lang)
    yield from ((concept, SKOS.inScheme, scheme) for scheme in glossaries)
    if entry.paper:
        yield concept, DCTERMS.source, paper_iri(entry.paper)
    if entry.paper and entry.quote:
        yield concept, PROV.wasDerivedFrom, passage
        yield passage, TYPE, OA.SpecificResource
        yield passage, OA.hasSource, paper_iri(entry.paper)
        yield passage, OA.hasSelector, selector
        yield selector, TYPE, OA.TextQuoteSelector
        yield selector, TYPE, OA.TextPositionSelector
    for subject, predicate, value in (
        (concept, DS.definitionType, entry.type),
        (concept, DS.score, entry.score),
        (passage, DS.page, entry.page),
        (passage, DS.section, entry.section),
        (selector, OA.exact, entry.quote),
        (selector, OA.start, entry.start),
        (selector, OA.end, entry.end),
    ):
        if value is not None:
            yield subject, predicate, terms.literal(value)


def stored_statements(db: Database, ids: Iterable[str]) -> list[Quad]:
    return db.describe(node for id in ids for node in _nodes(id))


def stored_entries(db: Database, ids: Iterable[str]) -> dict[str, Entry]:
    """Those of the entries that are in a glossary."""
    ids = list(ids)
    values: dict[Term, dict[Term, Term]] = defaultdict(dict)
    for subject, predicate, term, _ in stored_statements(db, ids):
        values[subject][predicate] = term
    described = {id: {p: o for node in _nodes(id) for p, o in values[node].items()} for id in ids}
    return {id: _entry(id, found) for id, found in described.items() if SKOS.prefLabel in found}


def _nodes(id: str) -> tuple[Term, Term, Term]:
    return entry_iri(id), entry_iri(id, "passage"), entry_iri(id, "selector")


def _entry(id: str, found: dict[Term, Term]) -> Entry:
    text = {predicate: terms.value(term) for predicate, term in found.items()}
    start, end, page = (int(text[p]) if p in text else None for p in (OA.start, OA.end, DS.page))
    return Entry(
        id,
        term=text[SKOS.prefLabel],
        text=text.get(SKOS.definition, ""),
        type=text.get(DS.definitionType),
        lang=terms.suffix(found[SKOS.prefLabel]).removeprefix("@") or None,
        paper=paper_of(id),
        score=float(text[DS.score]) if DS.score in text else None,
        quote=text.get(OA.exact),
        start=start,
        end=end,
        page=page,
        section=text.get(DS.section),
        long_form=text.get(SKOS.altLabel),
    )
