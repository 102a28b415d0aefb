"""Accepting, rejecting, editing and adding definitions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from dileo.assistance.glossary import entries as rdf
from dileo.assistance.glossary.entries import Entry
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.arguments import several
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.notebook import Listing
from dileo.model.records import Paper
from dileo.model.terms import Term
from dileo.model.vocabulary import DCTERMS, DS, SKOS, last_part, mint, paper_iri
from dileo.readers.documents.blocks import clean
from dileo_mining.parallel import on_scheduler
from dileo_mining.text.chain import with_language
from dileo_mining.text.document import LANGUAGES, Document
from dileo_mining.text.language import language

MAIN = "main"
REJECTED = mint("graph", "rejected-definitions")
_SCHEMES = rdf.scheme_iri("")[:-1]
WriteGlossary = Callable[[Path, str, Sequence[Entry], Mapping[str, Paper]], None]


class Glossary(Listing[Entry]):
    """A study's glossaries. Candidates are computed when asked for; only decisions are stored."""

    def __init__(
        self, workspace: Workspace, papers: Papers, documents: Documents, write_file: WriteGlossary
    ) -> None:
        self._write_file = write_file
        self._workspace = workspace
        self._papers = papers
        self._documents = documents
        self._db = workspace.db

    def candidates(
        self,
        papers: Iterable[str] | None = None,
        *,
        every: bool = False,
        scheduler: str | None = None,
    ) -> list[Entry]:
        """The definitions and abbreviations that await a decision, each term once, best first.

        Args:
            papers: Ids or DOIs; by default all papers.
            every: Whether to list repeats, unlikely ones, and terms that a glossary has.
            scheduler: The address of a Dask scheduler that is to do the work.
        """
        from dileo.assistance.glossary.findings import extract, findings
        from dileo.assistance.glossary.ranking import ranked

        documents = self._readable(papers)
        with on_scheduler(scheduler):
            if every:
                found = list(chain.from_iterable(extract(documents, every=True)))
            else:
                found, using = findings(documents, self._workspace.cache)
        with self._db.session():
            rejected = {rdf.id_of(subject) for subject, *_ in self._db.quads(REJECTED)}
            accepted = rdf.stored_entries(self._db, self._members("?scheme"))
        decided = rejected.union(accepted)
        if every:
            waiting = (entry for entry in found if entry.id not in decided)
            return sorted(waiting, key=lambda entry: -(entry.score or 0))
        wordings = set(map(rdf.wording_of, decided))
        waiting = (entry for entry in found if rdf.wording_of(entry.id) not in wordings)
        return ranked(waiting, using, accepted.values())

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries())

    def entries(self, glossary: str = MAIN) -> list[Entry]:
        """A glossary's entries, by term.

        Args:
            glossary: The glossary's name.
        """
        from dileo.model.identity import folded

        with self._db.session():
            found = rdf.stored_entries(self._db, self._members(rdf.scheme_iri(_tidy(glossary))))
        return sorted(found.values(), key=lambda entry: (folded(entry.term), entry.id))

    def names(self) -> list[str]:
        rows = self._db.select("SELECT DISTINCT ?scheme { ?entry skos:inScheme ?scheme }")
        return sorted(last_part(scheme) for (scheme,) in rows if scheme.startswith(_SCHEMES))

    def accept(self, ids: Iterable[str], *, glossary: str = MAIN) -> list[Entry]:
        """Put candidates into a glossary. An entry may be in several.

        Args:
            ids: The ids of candidates or entries.
            glossary: The glossary's name.
        """
        with self._db.session():
            found = self._find(ids)
            self._store(found, glossary)
        return found

    def reject(self, ids: Iterable[str]) -> None:
        """Stop offering candidates. An accepted entry leaves every glossary.

        Args:
            ids: The ids of candidates or entries.
        """
        change = Change()
        with self._db.session():
            found = self._find(ids)
            change.remove(rdf.stored_statements(self._db, (entry.id for entry in found)))
            for entry in found:
                if entry.paper and entry.quote:
                    concept = rdf.entry_iri(entry.id)
                    change.add(concept, DS.accepted, terms.literal(False), REJECTED)
                    change.add(concept, DCTERMS.source, paper_iri(entry.paper), REJECTED)
            self._workspace.commit(change)

    def edit(
        self,
        id: str,
        *,
        term: str | None = None,
        text: str | None = None,
        glossary: str | None = None,
    ) -> Entry:
        """Reword an entry. A candidate is accepted with it, by default into the main glossary.

        Args:
            id: The id of a candidate or an entry.
            term: The new term, which drops the long form; by default it stays.
            text: The new definition; by default it stays.
            glossary: The name of a glossary to put it into.
        """
        with self._db.session():
            (entry,) = self._find([id])
            term = entry.term if term is None else _tidy(term, "term")
            text = entry.text if text is None else _tidy(text, "definition")
            # A long form that was the text itself goes with it, as does that of another term.
            is_true = term == entry.term and (text == entry.text or entry.type != rdf.ABBREVIATION)
            long_form = entry.long_form if is_true else None
            entry = replace(entry, term=term, text=text, long_form=long_form)
            is_new = not rdf.stored_entries(self._db, [id])
            self._store([entry], glossary or (MAIN if is_new else None))
        return entry

    def add(
        self,
        term: str,
        text: str,
        *,
        paper: str | None = None,
        lang: str | None = None,
        glossary: str = MAIN,
    ) -> Entry:
        """Add a definition of the author's own, with `paper` as its source if one is given.

        Args:
            term: What is defined.
            text: The definition.
            paper: The id or DOI of its source.
            lang: The code of its language, such as "en".
            glossary: The glossary's name.
        """
        term, text = _tidy(term, "term"), _tidy(text, "definition")
        with self._db.session():
            source = self._papers.get(paper).id if paper else None
            id = rdf.entry_id(source, f"{term}: {text}")
            while (held := rdf.stored_entries(self._db, [id]).get(id)) and (
                (held.term, held.text) != (term, text)
            ):
                id = rdf.entry_id(source, id)  # it was edited since, and must not be overwritten
            entry = Entry(id, term, text, lang=language(lang).code if lang else None, paper=source)
            self._store([entry], glossary)
        return entry

    def export(self, path: Path | str, glossary: str = MAIN, *, force: bool = False) -> None:
        """Write a glossary as SKOS (.ttl, .rdf, .jsonld, .nt), Markdown (.md) or HTML (.html).

        Args:
            path: The file, whose extension chooses the format.
            glossary: The glossary's name.
            force: Overwrite a file that is not an unedited export of this study.
        """
        with self._db.session():
            found = self.entries(glossary)
            if not found:
                others = f"; the study has {', '.join(self.names())}" if self.names() else ""
                raise DileoError(f"the glossary {glossary!r} has no entries{others}")
            papers = self._papers.get_many(entry.paper for entry in found if entry.paper)
        with self._workspace.writing(force):
            self._write_file(Path(path), _tidy(glossary), found, papers)

    def _members(self, scheme: Term) -> list[str]:
        rows = self._db.select(f"SELECT DISTINCT ?entry {{ ?entry skos:inScheme {scheme} }}")
        return [rdf.id_of(entry) for (entry,) in rows]

    def _readable(self, papers: Iterable[str] | None) -> list[Document]:
        documents = map(with_language, self._documents.all(papers))
        return [document for document in documents if document.lang in LANGUAGES]

    def _find(self, ids: Iterable[str]) -> list[Entry]:
        """Stored entries, and otherwise candidates."""
        wanted = list(dict.fromkeys(several(ids)))
        found = rdf.stored_entries(self._db, wanted)
        papers = {rdf.paper_of(id) or "" for id in wanted if id not in found}
        if papers:
            from dileo.assistance.glossary.findings import extract

            documents = self._readable(sorted(self._papers.existing(papers)))
            found = {e.id: e for own in extract(documents, every=True) for e in own} | found
        if unknown := [id for id in wanted if id not in found]:
            raise DileoError(f"there is no definition with the id {', '.join(map(repr, unknown))}")
        return [found[id] for id in wanted]

    def _store(self, found: list[Entry], glossary: str | None) -> None:
        change = Change()
        held = rdf.stored_statements(self._db, (entry.id for entry in found))
        wording = SKOS.prefLabel, SKOS.altLabel, SKOS.definition
        change.remove(quad for quad in held if quad[1] in wording)
        change.remove(self._db.describe((rdf.entry_iri(entry.id) for entry in found), REJECTED))
        names = [] if glossary is None else [_tidy(glossary)]
        for entry in found:
            for triple in rdf.statements(entry, map(rdf.scheme_iri, names)):
                change.add(*triple)
        for name in names if found else ():
            for triple in rdf.scheme_statements(name):
                change.add(*triple)
        self._workspace.commit(change)


def _tidy(text: str, what: str = "glossary's name") -> str:
    if tidied := " ".join(clean(text).split()):
        return tidied
    raise DileoError(f"the {what} is empty")
