"""`study.scheme`: growing the coding scheme, and bringing the coded papers up to it."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.analysis.insights import Insights
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.exchange.engineering.additions import NewTerm, with_terms
from dileo.exchange.engineering.rewording import reworded
from dileo.exchange.engineering.term_migration import stage_specialisation
from dileo.exchange.scheme_replacement import is_uncoded, replaced
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.prose import listed, some
from dileo.model.records import Annotation, AnnotationRow
from dileo.readers.ontology import read_ontology
from dileo.review.codings import Codings
from dileo_ontology import syntaxes
from dileo_ontology.editing import UneditableError
from dileo_ontology.scheme import FIELD_TYPES
from dileo_ontology.vocabulary import DEFINITION, LABEL

if TYPE_CHECKING:
    from dileo.assistance.suggestions import Suggestions
    from dileo.assistance.suggestions.model import Suggestion


class Scheme:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        codings: Codings,
        insights: Insights,
        suggestions: Callable[[], Suggestions],
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._codings = codings
        self._insights = insights
        self._suggestions = suggestions

    @property
    def replaceable(self) -> bool:
        """Whether nothing is coded yet."""
        return is_uncoded(self._codings)

    def replace(self, path: str | os.PathLike[str]) -> None:
        """Give a study in which nothing is coded another scheme, as one change.

        Args:
            path: An ontology, a scheme sheet or a REFI-QDA codebook. The study keeps a copy, in
                Turtle unless it is an ontology that imports no other file.
        """
        ontology = read_ontology(path := Path(path))
        if not ontology.classes:
            raise DileoError(f"{path}: it has no classes")
        content, suffix = path.read_bytes(), path.suffix.lower()
        if suffix not in syntaxes.SUFFIXES or ontology.files[1:]:
            content, suffix = ontology.turtle().encode(), ".ttl"
        with replaced(self._workspace, self._codings, content, suffix):
            self._workspace.commit(Change(summary=f"Take the scheme from {path.name}"))

    def add(self, label: str, parent: str | None, definition: str | None = None) -> str:
        """Add a class to the ontology's file, and return its name.

        Args:
            label: What the class is called.
            parent: The facet or class that it goes under; with None it is a new facet.
            definition: When it applies. The queue is ordered by this and the label.
        """
        summary = "Add the facet {new}" if parent is None else "Add {new} under {parent}"
        return self._add(parent, {label: definition}, summary)[0]

    def add_field(
        self, label: str, type: str, of: str | None = None, definition: str | None = None
    ) -> str:
        """Add a field for values to the ontology's file, and return its name.

        Args:
            label: What the field is called.
            type: "number", "integer", "date", "text" or "boolean".
            of: The class that has it; by default the paper does.
            definition: What to enter.
        """
        if type not in FIELD_TYPES:
            raise DileoError(f"{type!r} is no type; give number, integer, date, text or boolean")
        return self._add(of, {label: definition}, "Add the field {new}", type)[0]

    def split(self, name: str, into: Iterable[str] | Mapping[str, str | None]) -> list[str]:
        """Give a class subclasses, and return their names. Its papers keep it until assigned.

        Args:
            name: The class to split.
            into: The labels of two or more new classes, or a mapping of those to definitions.
        """
        classes = dict(into) if isinstance(into, Mapping) else dict.fromkeys(into)
        if isinstance(into, str) or len(classes) < 2:
            raise DileoError("a class is split into two or more; a single one is added instead")
        return self._add(name, classes, "Split {parent} into {new}")

    def _add(
        self,
        parent: str | None,
        terms: Mapping[str, str | None],
        summary: str,
        type: str | None = None,
    ) -> list[str]:
        new = [
            NewTerm(" ".join(label.split()), (definition or "").strip() or None, type)
            for label, definition in terms.items()
        ]
        if not all(each.label for each in new):
            raise DileoError(f"a {'field' if type else 'class'} needs a name")
        with self._workspace.session():
            above = None if parent is None else self._workspace.ontology.find_class(parent)
            contents, iris = with_terms(self._workspace, above, new)
            summary = summary.format(
                parent=above and above.name, new=listed(each.label for each in new)
            )
            with self._workspace.editing(contents):
                self._workspace.follow_ontology()
                self._workspace.commit(Change(summary=summary))
            return list(map(self._workspace.ontology.name, iris))

    def reword(self, name: str, label: str | None = None, definition: str | None = None) -> None:
        """Give a class another label or definition. Its name, and so every annotation, stays.

        Args:
            name: The class.
            label: What it is to be called.
            definition: When it applies.
        """
        workspace = self._workspace
        with workspace.session(), tempfile.TemporaryDirectory() as folder:
            path, term = workspace.settings.ontology, workspace.ontology.find_class(name)
            wanted = {LABEL: (term.label, label), DEFINITION: (term.definition, definition)}
            (draft := Path(folder, path.name)).write_bytes(path.read_bytes())
            for what, (old, new) in wanted.items():
                if new is None or new.split() == (old or "").split():
                    continue
                if not new.strip():
                    raise DileoError("a label or a definition can be changed, but not emptied")
                try:
                    draft.write_bytes(reworded(draft, term, what, " ".join(new.split())))
                except UneditableError as error:
                    raise DileoError(f"{path}: {error}. Change it in your editor") from error
            with workspace.editing({path: draft.read_bytes()}):
                workspace.follow_ontology()
                workspace.commit(Change(summary=f"Reword {term.name}"))

    def queue(self, name: str) -> list[Suggestion]:
        """The papers to look at again, each with its likeliest new class; the likeliest first.

        A paper leaves the queue when it is assigned, or its suggestions are rejected.

        Args:
            name: A class that was split, for the papers that have none of its subclasses yet; or
                one that was added, for the coded papers that lack it.
        """
        coded = self._insights.coded()
        names, found = coded.names, coded.names.find(name)
        below = [names.of(iri) for iri in names.ontology.children(names.classes[found].iri)]
        papers = set(coded.having(found) if below else coded.ids)
        waiting = papers.difference(*map(coded.having, below or [found]))
        return self._suggestions().likeliest(sorted(waiting), below or [found]) if waiting else []

    def assign(self, name: str, papers: Iterable[str]) -> None:
        """Give papers a class. One that has its parent takes it instead, with the same links.

        Args:
            name: The class.
            papers: Their ids. Only the accepted coding changes.
        """
        with self._workspace.session():
            term, ids = self._workspace.ontology.find_class(name), self._papers.resolve(papers)
            change = Change(summary=f"Assign {term.name} to {some(ids)}")
            moved = stage_specialisation(self._workspace.db, term, set(ids), change)
            rows = [AnnotationRow(Annotation(id, term.name), "") for id in ids if id not in moved]
            self._workspace.commit(change, self._codings.stage(rows, change))
