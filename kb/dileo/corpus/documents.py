"""The full texts that are attached to a study's papers."""

from __future__ import annotations

import builtins
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError, Problem
from dileo.model.records import Paper, PaperRow
from dileo.model.terms import Term
from dileo.model.vocabulary import DCTERMS, DS, TYPE, mint, paper_id, paper_iri
from dileo_mining.text.chain import with_language
from dileo_mining.text.document import LANGUAGES, Document, Span, Word

GRAPH = mint("graph", "documents")


@dataclass(frozen=True, slots=True)
class Attachment:
    paper: str
    file: str
    matched_by: str  # "given", "id", "doi", "title" or "new"
    lang: str


@dataclass(frozen=True, slots=True)
class Attached:
    attachments: list[Attachment]
    problems: list[Problem]


class Documents:
    """A paper has one document. Its text and layout are stored, and the file itself is not."""

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        on_new_text: Callable[[Mapping[str, Document], Change], None],
    ) -> None:
        """`on_new_text` adds to a change whatever must follow the papers' texts."""
        self._on_new_text = on_new_text
        self._workspace = workspace
        self._papers = papers
        self._db = workspace.db

    def attach(
        self,
        paths: Iterable[Path | str],
        *,
        paper: str | None = None,
        lang: str | None = None,
        scheduler: str | None = None,
    ) -> Attached:
        """Attach each document to the paper that it matches, or else to a new paper.

        A file that cannot be read is reported in `problems`, and the others are attached.
        """
        from dileo.corpus.document_matching import Match, Matcher
        from dileo.readers.documents import convert

        read, problems = convert(paths, "document", lang, scheduler=scheduler)
        if paper is not None and len(read) > 1:
            raise DileoError(f"a paper has one document, and {len(read)} were given for {paper!r}")
        documents = [(each.file, with_language(each.value)) for each in read]
        change, new_papers = Change(), []
        attached: dict[str, Attachment] = {}
        texts: dict[str, Document] = {}
        with self._db.session():
            given = None if paper is None else Match(self._papers.get(paper), "given")
            matcher = Matcher(self._papers)
            for file, document in documents:
                match = given or matcher.match(document)
                id = match.paper.id
                if fault := _fault(document, attached.get(id)):
                    problems.append(Problem(str(file), fault, paper=id))
                    continue
                attached[id] = Attachment(id, file.name, match.by, document.lang or "")
                _stage(document, attached[id], change)
                texts[id] = document
                problems += _language_warning(file, document)
                if match.by == "new":
                    new_papers.append(PaperRow(match.paper, str(file)))
            change.remove(self._db.describe(map(_iri, attached), GRAPH))
            self._on_new_text(texts, change)
            problems += self._workspace.commit(change, self._papers.stage(new_papers, change)[1])
        return Attached(builtins.list(attached.values()), problems)

    def detach(self, paper: str) -> None:
        """The keywords and definitions that were accepted from the document stay."""
        change = Change()
        with self._db.session():
            found = self._papers.get(paper)
            document = _iri(found.id)
            change.remove(
                self._db.describe([document], GRAPH) + self._db.mentions([document], GRAPH)
            )
            if not change:
                raise DileoError(f"the paper {paper!r} has no document")
            self._on_new_text({found.id: summary(found)}, change)
            self._workspace.commit(change)

    def list(self) -> builtins.list[Attachment]:
        pattern = "?d ds:fileName ?file ; ds:matchedBy ?by ; dcterms:language ?lang"
        rows = self._db.select(f"SELECT ?d ?file ?by ?lang {{ GRAPH {GRAPH} {{ {pattern} }} }}")
        found = (Attachment(paper_id(d) or "", *map(terms.value, rest)) for d, *rest in rows)
        return sorted(found, key=lambda attachment: attachment.paper)

    def attached(self, papers: Iterable[str]) -> dict[str, Document]:
        """The documents of those papers that have one."""
        if not self._db.has_match("?s ds:document ?o", GRAPH):
            return {}
        fields: dict[str, dict[Term, str]] = defaultdict(dict)
        for subject, predicate, term, _ in self._db.describe(map(_iri, papers), GRAPH):
            fields[paper_id(subject) or ""][predicate] = terms.value(term)
        return {paper: _document(paper, values) for paper, values in fields.items()}

    def get(self, paper: str) -> Document:
        """The paper's document, or else its title and abstract."""
        with self._db.session():
            found = self._papers.get(paper)
            return self.attached([found.id]).get(found.id) or summary(found)

    def all(self, papers: Iterable[str] | None = None) -> builtins.list[Document]:
        """As `get`, for many papers at once. Those with no text at all are left out."""
        with self._db.session():
            if papers is None:
                found = self._papers.list(["title", "abstract"])
            else:
                ids = builtins.list(dict.fromkeys(self._papers.resolve(papers)))
                known = self._papers.get_many(ids)
                found = [known[id] for id in ids]
            attached = self.attached(paper.id for paper in found)
        documents = (attached.get(paper.id) or summary(paper) for paper in found)
        return [document for document in documents if document.text]


def _iri(paper: str) -> Term:
    return paper_iri(paper, "document")


def _fault(document: Document, earlier: Attachment | None) -> str | None:
    if not document.text:
        return "the document has no text"
    return f"{earlier.file} is a document of the same paper" if earlier else None


def _language_warning(file: Path, document: Document) -> Iterator[Problem]:
    if document.lang not in LANGUAGES:
        message = f"keywords and definitions cannot be found in its language, '{document.lang}'"
        yield Problem(str(file), message, "warning")


def _stage(document: Document, attachment: Attachment, change: Change) -> None:
    subject = _iri(attachment.paper)
    change.add(paper_iri(attachment.paper), DS.document, subject, GRAPH)
    change.add(subject, TYPE, DS.Document, GRAPH)
    for predicate, value in (
        (DS.text, document.text),
        (DS.setAside, document.set_aside),
        (DS.layout, json.dumps(document.layout) if document.layout else ""),
        (DS.tagged, json.dumps(document.tagged, ensure_ascii=False) if document.tagged else ""),
        (DS.fileName, attachment.file),
        (DS.matchedBy, attachment.matched_by),
        (DCTERMS.language, attachment.lang),
    ):
        if value:
            change.add(subject, predicate, terms.text(value), GRAPH)


def _document(paper: str, values: dict[Term, str]) -> Document:
    layout, tagged = (json.loads(values.get(name, "[]")) for name in (DS.layout, DS.tagged))
    return Document(
        paper,
        values.get(DS.text, ""),
        values.get(DCTERMS.language),
        tuple(map(Span._make, layout)),
        values.get(DS.setAside, ""),
        tuple(tuple(map(Word._make, sentence)) for sentence in tagged),
    )


def summary(paper: Paper) -> Document:
    text = "\n\n".join(filter(None, (paper.title, paper.abstract)))
    return Document(
        paper.id, text, layout=(Span(0, len(paper.title), "title"),) if paper.title else ()
    )
