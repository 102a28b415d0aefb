"""The full texts that are attached to a study's papers."""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dileo.core.workspace import Workspace
from dileo.corpus import attachments, originals
from dileo.corpus.attachments import GRAPH, Attachment, Held
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.arguments import several
from dileo.model.change import Change
from dileo.model.errors import DileoError, Problem
from dileo.model.notebook import Listing
from dileo.model.records import Paper, PaperRow
from dileo.model.terms import Quad
from dileo.model.vocabulary import DCTERMS, DS, TYPE, paper_iri
from dileo_mining.text.chain import with_language
from dileo_mining.text.document import LANGUAGES, Document, Span

__all__ = ["Attached", "Attachment", "Documents", "summary"]
_SUPPLEMENT = "it is kept as a supplement, since the paper has a full text"
_SAME = "another of these files has the same text"
_COLLECTIONS = ("jsonl", "conllu")  # of many papers' texts, each with its id


@dataclass(frozen=True, slots=True)
class Attached:
    attachments: list[Attachment]
    problems: list[Problem]


class Documents(Listing[Attachment]):
    """A paper has a full text, and any supplements. Each is kept as text, and as its file."""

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
        self._originals = originals.Originals(workspace.folder)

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
        from dileo.readers.documents.sources import format_of

        read, problems = convert(paths, "document", lang, scheduler=scheduler)
        documents = [(each.file, with_language(each.value)) for each in read]
        own_files = (each.file for each in read if format_of(each.file) not in _COLLECTIONS)
        names = {file: originals.name_for(file) for file in own_files}
        change, new_papers = Change(), []
        arriving: dict[str, builtins.list[Held]] = defaultdict(builtins.list)
        with self._db.session():
            given = None if paper is None else Match(self._papers.get(paper), "given")
            unmatched = {each.paper for each in self.list() if each.matched_by == "new"}
            matcher = Matcher(self._papers, unmatched)
            for file, document in documents:
                match = given or matcher.match(document, file, by_id=file not in names)
                id = match.paper.id
                if not document.text:
                    problems.append(Problem(str(file), "the document has no text", paper=id))
                    continue
                details = (id, file.name, match.by, document.lang or "")
                arriving[id].append((Attachment(*details, original=names.get(file, "")), document))
                problems += _language_warning(file, document)
                if match.doubt:
                    problems.append(Problem(str(file), match.doubt, "warning", id))
                if match.by == "new" and len(arriving[id]) == 1:
                    new_papers.append(PaperRow(match.paper, str(file)))
            held = self._stage_removal(arriving, change)
            wanted = {
                id: attachments.arranged([] if replace else held.get(id, []), new)
                for id, new in arriving.items()
            }
            self._stage(wanted, change)
            attached = []
            for id, new in arriving.items():
                for first, document in new:
                    found = [each for each, other in wanted[id] if other is document]
                    attached += found
                    if not found or found[0].supplement:
                        message = _SUPPLEMENT if found else _SAME
                        problems.append(Problem(first.file, message, "warning", id))
            kept = {each.original for each in attached}
            for file, name in names.items():
                if name in kept:
                    self._originals.keep(file, name)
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
            id = self._papers.get(paper).id
            _, left = _parted(self._stage_removal([id], change).get(id, []), paper, file)
            self._stage({id: left}, change)
            self._workspace.commit(change)

    def move(self, paper: str, to: str, file: str | None = None) -> None:
        """Give a paper's documents to another. A paper that they alone made goes too.

        Args:
            paper: The paper that has them.
            to: The paper that they belong to.
            file: The name of the one document to move; by default all move.
        """
        with self._db.session():
            source, target = self._papers.resolve([paper, to])
            if source == target:
                raise DileoError(f"the document belongs to {target} already")
            change = Change(summary=f"Move {file or 'the documents'} from {source} to {target}")
            held = self._stage_removal([source, target], change)
            taken, left = _parted(held.get(source, []), paper, file)
            moved = [(replace(a, paper=target, matched_by="given"), text) for a, text in taken]
            self._stage(
                {source: left, target: attachments.arranged(held.get(target, []), moved)}, change
            )
            if not left and any(each.matched_by == "new" for each, _ in taken):
                rest = [quad for quad in self._papers.belongings([source]) if quad[3] != GRAPH]
                if all(p in (TYPE, DCTERMS.identifier, DCTERMS.title) for _, p, _, _ in rest):
                    change.remove(rest)
            self._workspace.commit(change)

    def original(self, paper: str, file: str | None = None) -> Path | None:
        """Where the study keeps a document's file; None if this copy of the study lacks it.

        Args:
            paper: The paper.
            file: The name under which it was attached; by default that of the full text.
        """
        found = [each for each in self.list([paper]) if file in (None, each.file)]
        return self._originals.find(found[0].original) if found else None

    def __iter__(self) -> Iterator[Attachment]:
        return iter(self.list())

    def list(self, papers: Iterable[str] | None = None) -> builtins.list[Attachment]:
        """What is attached, by paper, with its full text first.

        Args:
            papers: Only to these.
        """
        pattern = """%s ?d ds:fileName ?file ; ds:matchedBy ?by ; dcterms:language ?lang
            OPTIONAL { ?d ds:original ?original }"""
        query = f"SELECT ?d ?file ?by ?lang ?original {{ GRAPH {GRAPH} {{ {pattern} }} }}"
        if papers is None:
            rows = self._db.select(query % "")
        else:
            nodes = (link[2] for link in self._links(self._papers.resolve(papers)))
            rows = self._db.select_each(query % "VALUES ?d { %s }", nodes)
        found = (attachments.described(d, *map(terms.value, rest)) for d, *rest in rows)
        return sorted(found, key=lambda each: (each.paper, each.supplement, each.file))

    def of(self, paper: str) -> builtins.list[Held]:
        """Each of a paper's attachments with its text, the full text first.

        Args:
            paper: Its id.
        """
        return attachments.read(self._stored([paper])).get(paper, [])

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

    def _links(self, papers: Iterable[str]) -> builtins.list[Quad]:
        stated = self._db.describe(map(paper_iri, papers), GRAPH)
        return [quad for quad in stated if quad[1] in (DS.document, DS.supplement)]

    def _stored(self, papers: Iterable[str]) -> builtins.list[Quad]:
        with self._db.session():
            links = self._links(papers)
            return links + self._db.describe((quad[2] for quad in links), GRAPH)

    def _stage_removal(
        self, papers: Iterable[str], change: Change
    ) -> dict[str, builtins.list[Held]]:
        """Returns what the papers had."""
        change.remove(stored := self._stored(papers))
        return attachments.read(stored)

    def _stage(self, wanted: Mapping[str, Sequence[Held]], change: Change) -> None:
        texts = {}
        for id, held in wanted.items():
            for attachment, document in held:
                attachments.stage(document, attachment, change)
            texts[id] = held[0][1] if held else summary(self._papers.get(id))
        self._on_new_text(texts, change)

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


def _parted(held: list[Held], paper: str, file: str | None) -> tuple[list[Held], list[Held]]:
    """The documents that are meant, and those that stay."""
    if not (taken := [each for each in held if file in (None, each[0].file)]):
        raise DileoError(f"the paper {paper!r} has no document {file or ''}".rstrip())
    return taken, attachments.arranged([each for each in held if each not in taken], [])


def _language_warning(file: Path, document: Document) -> Iterator[Problem]:
    if document.lang not in LANGUAGES:
        message = f"keywords and definitions cannot be found in its language, '{document.lang}'"
        yield Problem(str(file), message, "warning")


def summary(paper: Paper) -> Document:
    text = "\n\n".join(filter(None, (paper.title, paper.abstract)))
    return Document(
        paper.id, text, layout=(Span(0, len(paper.title), "title"),) if paper.title else ()
    )
