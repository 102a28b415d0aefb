"""The full texts that are attached to a study's papers."""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from dileo.core.workspace import Workspace
from dileo.corpus import attachments
from dileo.corpus.attachments import GRAPH, Attachment, Held
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.arguments import several
from dileo.model.change import Change
from dileo.model.errors import DileoError, Problem
from dileo.model.notebook import Listing
from dileo.model.records import Paper, PaperRow
from dileo.model.terms import Quad
from dileo.model.vocabulary import DS, paper_iri
from dileo_mining.text.chain import with_language
from dileo_mining.text.document import LANGUAGES, Document, Span

__all__ = ["Attached", "Attachment", "Documents", "summary"]
_SUPPLEMENT = "it is kept as a supplement; to make it the full text, attach it with --replace"


@dataclass(frozen=True, slots=True)
class Attached:
    attachments: list[Attachment]
    problems: list[Problem]


class Documents(Listing[Attachment]):
    """A paper has a full text, and any supplements. Text and layout are stored, but no file."""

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
        replace: bool = False,
    ) -> Attached:
        """Attach each document to the paper that it matches, or else to a new paper.

        A file that cannot be read is reported in `problems`, and the others are attached. A new
        version of a document takes its place; any other is kept beside it, as a supplement.

        Args:
            paths: The files.
            paper: The paper that they all belong to, so that none is matched.
            lang: Their language, if it is not to be detected.
            scheduler: The address of a Dask scheduler to read them on.
            replace: They take the place of all that their papers had.
        """
        from dileo.corpus.document_matching import Match, Matcher
        from dileo.readers.documents import convert

        read, problems = convert(paths, "document", lang, scheduler=scheduler)
        documents = [(each.file, with_language(each.value)) for each in read]
        change, new_papers = Change(), []
        arriving: dict[str, builtins.list[Held]] = defaultdict(builtins.list)
        attached = []
        texts: dict[str, Document] = {}
        with self._db.session():
            given = None if paper is None else Match(self._papers.get(paper), "given")
            matcher = Matcher(self._papers)
            for file, document in documents:
                match = given or matcher.match(document)
                id = match.paper.id
                if not document.text:
                    problems.append(Problem(str(file), "the document has no text", paper=id))
                    continue
                arriving[id].append(
                    (Attachment(id, file.name, match.by, document.lang or ""), document)
                )
                problems += _language_warning(file, document)
                if match.by == "new" and len(arriving[id]) == 1:
                    new_papers.append(PaperRow(match.paper, str(file)))
            stored = self._stored(arriving)
            change.remove(stored)
            held = {} if replace else attachments.read(stored)
            for id, new in arriving.items():
                for attachment, document in attachments.arranged(held.get(id, []), new):
                    attachments.stage(document, attachment, change)
                    if not attachment.supplement:
                        texts[id] = document
                    if any(document is each for _, each in new):
                        attached.append(attachment)
            self._on_new_text(texts, change)
            kept = {(each.paper, each.file) for each in attached}
            problems += [
                Problem(
                    each.file, "another of these files has the same text", "warning", each.paper
                )
                for new in arriving.values()
                for each, _ in new
                if (each.paper, each.file) not in kept
            ]
            problems += [
                Problem(each.file, _SUPPLEMENT, "warning", each.paper)
                for each in attached
                if each.supplement
            ]
            problems += self._workspace.commit(change, self._papers.stage(new_papers, change)[1])
        return Attached(attached, problems)

    def detach(self, paper: str, file: str | None = None) -> None:
        """Take a paper's documents away. The keywords and definitions accepted from them stay.

        Args:
            paper: The paper.
            file: The name of the one document to take away; by default all go.
        """
        change = Change()
        with self._db.session():
            found = self._papers.get(paper)
            change.remove(stored := self._stored([found.id]))
            held = attachments.read(stored).get(found.id, [])
            left = [each for each in held if file not in (None, each[0].file)]
            if len(left) == len(held):
                raise DileoError(f"the paper {paper!r} has no document {file or ''}".rstrip())
            for attachment, document in (left := attachments.arranged(left, [])):
                attachments.stage(document, attachment, change)
            self._on_new_text({found.id: left[0][1] if left else summary(found)}, change)
            self._workspace.commit(change)

    def __iter__(self) -> Iterator[Attachment]:
        return iter(self.list())

    def list(self) -> builtins.list[Attachment]:
        """What is attached, by paper, with its full text first."""
        pattern = "?d ds:fileName ?file ; ds:matchedBy ?by ; dcterms:language ?lang"
        rows = self._db.select(f"SELECT ?d ?file ?by ?lang {{ GRAPH {GRAPH} {{ {pattern} }} }}")
        found = (attachments.described(d, *map(terms.value, rest)) for d, *rest in rows)
        return sorted(found, key=lambda each: (each.paper, each.supplement, each.file))

    def attached(self, papers: Iterable[str]) -> dict[str, Document]:
        """The full texts of those papers that have one."""
        if not self._db.has_match("?s ds:document ?o", GRAPH):
            return {}
        held = attachments.read(self._db.describe(map(attachments.full_text_iri, papers), GRAPH))
        return {paper: found[0][1] for paper, found in held.items()}

    def supplements(self, papers: Iterable[str]) -> dict[str, builtins.list[Document]]:
        """The other documents of those papers that have any.

        Args:
            papers: Their ids.
        """
        if not self._db.has_match("?s ds:supplement ?o", GRAPH):
            return {}
        links = self._db.describe(map(paper_iri, several(papers)), GRAPH)
        held = attachments.read(
            self._db.describe((o for _, p, o, _ in links if p == DS.supplement), GRAPH)
        )
        return {paper: [document for _, document in found] for paper, found in held.items()}

    def _stored(self, papers: Iterable[str]) -> builtins.list[Quad]:
        links = self._db.describe(map(paper_iri, papers), GRAPH)
        links = [quad for quad in links if quad[1] in (DS.document, DS.supplement)]
        return links + self._db.describe((quad[2] for quad in links), GRAPH)

    def get(self, paper: str) -> Document:
        """The paper's document, or else its title and abstract.

        Args:
            paper: Its id, a former id or its DOI.
        """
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


def _language_warning(file: Path, document: Document) -> Iterator[Problem]:
    if document.lang not in LANGUAGES:
        message = f"keywords and definitions cannot be found in its language, '{document.lang}'"
        yield Problem(str(file), message, "warning")


def summary(paper: Paper) -> Document:
    text = "\n\n".join(filter(None, (paper.title, paper.abstract)))
    return Document(
        paper.id, text, layout=(Span(0, len(paper.title), "title"),) if paper.title else ()
    )
