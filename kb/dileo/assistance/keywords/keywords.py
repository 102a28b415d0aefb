"""Accepting, rejecting, editing, adding and exporting a paper's keywords."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from dileo.assistance.keywords import extractor
from dileo.assistance.keywords.choices import AcceptedKeyword, Choices, accepted_nodes, rejections
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.papers import Papers
from dileo.model import files
from dileo.model.arguments import several
from dileo.model.errors import DileoError
from dileo.model.notebook import Listing
from dileo_mining.text.document import LANGUAGES, Document
from dileo_mining.text.keywords import Keyword, Setting, extract_keywords
from dileo_mining.text.keywords.extraction import count_corpora
from dileo_mining.text.keywords.statistics import Corpus


class Keywords(Listing[AcceptedKeyword]):
    def __init__(self, workspace: Workspace, papers: Papers, documents: Documents) -> None:
        self._workspace = workspace
        self._papers = papers
        self._documents = documents
        self._counted: tuple[int, dict[str, Corpus]] | None = None

    def candidates(self, paper: str, *, top: int = 10) -> list[Keyword]:
        """The best keywords that are neither accepted nor rejected yet.

        Args:
            paper: An id or a DOI.
            top: How many to return.
        """
        with self._workspace.session():
            document = self._documents.get(paper)
            choices = Choices(self._workspace.db, document)
        decided = choices.accepted.keys() | choices.rejected.keys()
        if choices.lang not in LANGUAGES:
            return []
        setting = self.settings().get(choices.lang, Setting())
        (found,) = extract_keywords(
            [document],
            top=top + len(decided),
            method=setting.method,
            max_words=setting.max_words,
            ranker=extractor.own_ranker(self._workspace.folder),
            corpora=None if setting.is_learned else self._corpora(document, setting.words),
        )
        return [keyword for keyword in found if choices.key(keyword.text) not in decided][:top]

    def accept(self, paper: str, texts: Iterable[str]) -> None:
        """Accept phrases of the paper's text.

        Args:
            paper: An id or a DOI.
            texts: The phrases.
        """
        with self._choosing(paper) as choices:
            for text in several(texts):
                choices.require_known(text)
                if choices.key(text) not in choices.accepted:
                    choices.accept(text, "extracted" if choices.occurs(text) else "added")

    def reject(self, paper: str, texts: Iterable[str]) -> None:
        """Never propose these again for the paper, and withdraw any that were accepted.

        Args:
            paper: An id or a DOI.
            texts: The phrases.
        """
        with self._choosing(paper) as choices:
            for text in several(texts):
                choices.require_known(text)
                choices.reject(text)

    def add(self, paper: str, texts: Iterable[str]) -> None:
        """Accept keywords of one's own, which the text need not hold.

        Args:
            paper: An id or a DOI.
            texts: The keywords.
        """
        with self._choosing(paper) as choices:
            for text in several(texts):
                choices.accept(text, "added")

    def edit(self, paper: str, old: str, new: str) -> None:
        """Accept `new` in place of a candidate or an accepted keyword.

        Args:
            paper: An id or a DOI.
            old: A candidate or an accepted keyword.
            new: Its new wording.
        """
        with self._choosing(paper) as choices:
            choices.require_known(old)
            before = choices.accepted.get(choices.key(old))
            choices.accept(new, "added" if before and before.source == "added" else "edited")
            if choices.key(old) != choices.key(new):
                choices.reject(old)

    def __iter__(self) -> Iterator[AcceptedKeyword]:
        return iter(self.accepted())

    def accepted(self, paper: str | None = None) -> list[AcceptedKeyword]:
        """The accepted keywords.

        Args:
            paper: An id or a DOI; by default all papers.
        """
        with self._workspace.session():
            if paper is not None:
                (paper,) = self._papers.resolve([paper])
            return list(accepted_nodes(self._workspace.db, paper).values())

    def rejected(self, paper: str) -> list[str]:
        with self._workspace.session():
            return rejections(self._workspace.db, *self._papers.resolve([paper]))

    def lom(self, paper: str) -> str:
        """The paper's accepted keywords as IEEE LOM XML."""
        from dileo.assistance.keywords.lom import lom_record

        with self._workspace.session():
            choices = Choices(self._workspace.db, self._documents.get(paper))
            return lom_record(self._papers.get(paper), choices.lang, self.accepted(paper))

    def export(self, path: str | os.PathLike[str], paper: str, *, force: bool = False) -> None:
        """Write the paper's accepted keywords as IEEE LOM XML.

        Args:
            path: An .xml or .lom file.
            paper: An id or a DOI.
            force: Overwrite a file that is not an unedited export of this study.
        """
        if Path(path).suffix.lower() not in (".xml", ".lom"):
            raise DileoError(f"{path}: keywords are exported as IEEE LOM; name an .xml file")
        with self._workspace.writing(force):
            files.write_text(Path(path), self.lom(paper))

    def gold(self) -> tuple[list[Document], list[list[str]]]:
        """The papers' texts, and the accepted keywords of each."""
        with self._workspace.session():
            documents, accepted = self._documents.all(), self.accepted()
        if not accepted:
            raise DileoError("no keyword is accepted yet; accept some with `dileo keywords accept`")
        texts = defaultdict(list)
        for keyword in accepted:
            texts[keyword.paper].append(keyword.text)
        documents, _ = extractor.with_languages(documents)
        return documents, [texts[document.id] for document in documents]

    def train(self) -> int:
        """Adapt the shipped ranker to the accepted keywords; return how many papers taught it."""
        return extractor.train(*self.gold(), self._workspace.folder / extractor.MODEL)

    def settings(self) -> dict[str, Setting]:
        """The setting kept for each language; the others use the learned ranker."""
        return extractor.kept_settings(self._workspace.settings)

    def keep(self, settings: Mapping[str, Setting]) -> None:
        with self._workspace.session():
            extractor.keep_settings(self._workspace.settings, settings)

    @contextmanager
    def _choosing(self, paper: str) -> Iterator[Choices]:
        with self._workspace.session():
            choices = Choices(self._workspace.db, self._documents.get(paper))
            yield choices
            self._workspace.commit(choices.change)

    def _corpora(self, document: Document, max_words: int) -> dict[str, Corpus]:
        """The counts over all the papers, which are kept for as long as their texts stay."""
        others = [each for each in self._documents.all() if each.id != document.id]
        documents = [document, *others]
        mark = hash((max_words, frozenset(documents)))
        counted = self._counted
        if counted is None or counted[0] != mark:
            counted = mark, count_corpora(extractor.with_languages(documents)[0], max_words)
        self._counted = counted
        return counted[1]
