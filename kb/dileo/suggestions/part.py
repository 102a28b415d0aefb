"""`study.suggestions`: classes and links for a person to accept or reject."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from dileo.change import Change
from dileo.codings.names import Resolver
from dileo.errors import DileoError, InvalidDataError
from dileo.records import Annotation, AnnotationRow
from dileo.suggestions.annotations import Annotations
from dileo.suggestions.model import NewTerm, PaperSuggestions

if TYPE_CHECKING:
    from dileo.study import Study
    from dileo.suggestions.learner import Learner
    from dileo_mining.suggestion import Quality

_PAPERS_AT_ONCE = 2000
_DRIFT = 0.1  # the change in the number of coded papers that is worth learning again for


class Suggestions:
    """Learns from the accepted coding only, so no coder sees another's work through it."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._learner: Learner | None = None
        self._revision = ""
        self._fitting = threading.RLock()

    def fit(self) -> None:
        """Learn from the study as it is now. Until that is done, the earlier fit answers."""
        self._current()

    @property
    def stale(self) -> bool:
        """Whether it is worth calling `fit`."""
        learner = self._learner
        if learner is None or learner.ontology.digest != self._study.ontology.digest:
            return True
        if self._revision == self._study.db.data_revision():
            return False
        return abs(len(self._study.codings.coded()) - learner.coded) > _DRIFT * learner.coded

    def for_paper(self, paper: str, top: int = 10) -> PaperSuggestions:
        """One paper's suggestions, from the last fit that was made for this ontology."""
        learner = self._learner
        if learner is None or learner.ontology.digest != self._study.ontology.digest:
            learner = self._current()
        self._require([paper])
        return self._suggest(learner, [paper], top)[0]

    def propose(
        self,
        papers: Iterable[str] | None = None,
        top: int = 5,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> list[PaperSuggestions]:
        """Suggest for these papers, or for all that have no annotation, and store the result."""
        with self._study.session():
            if papers is None:
                ids = sorted(set(self._study.papers.ids()) - self._study.codings.coded())
            else:
                ids = list(dict.fromkeys([papers] if isinstance(papers, str) else papers))
                self._require(ids)
        learner = self._current()
        proposals = []
        for start in range(0, len(ids), _PAPERS_AT_ONCE):
            batch = self._suggest(learner, ids[start : start + _PAPERS_AT_ONCE], top)
            self._store(batch, Annotations(self._study.db, learner.ontology))
            proposals += batch
            if progress:
                progress("Suggesting", len(proposals), len(ids))
        return proposals

    def accept(self, annotations: Iterable[Annotation], coder: str | None = None) -> None:
        """Add annotations to the accepted coding, or to a coder's own."""
        change = Change()
        with self._study.session():
            named = self._stage_verdict(annotations, True, change)
            rows = [AnnotationRow(annotation, "", coder) for annotation in named]
            self._study.commit(change, self._study.codings.stage(rows, change))

    def reject(self, annotations: Iterable[Annotation]) -> None:
        """Never suggest these again. No coding changes."""
        change = Change()
        with self._study.session():
            self._stage_verdict(annotations, False, change)
            self._study.commit(change)

    def quality(self, top: int = 5) -> Quality | None:
        """Cross-validated agreement with the accepted coding; None if too few papers are coded."""
        return self._current().suggester.quality(_checked(top))

    def uncovered(self, top: int = 20) -> list[NewTerm]:
        """The commonest keywords that are no label or synonym of a class."""
        from dileo.suggestions.uncovered import uncovered

        return uncovered(self._study, _checked(top))

    def _current(self) -> Learner:
        from dileo.suggestions.learner import Learner

        with self._fitting:
            revision = self._study.db.data_revision()
            if self._learner is None or revision != self._revision:
                self._learner, self._revision = Learner(self._study), revision
            return self._learner

    def _suggest(self, learner: Learner, ids: Sequence[str], top: int) -> list[PaperSuggestions]:
        from dileo.suggestions.learner import read_texts

        with self._study.session():
            texts = read_texts(self._study, ids)
            rejected = Annotations(self._study.db, learner.ontology).rejected(ids)
        return list(learner.suggest(texts, _checked(top), rejected))

    def _store(self, proposals: Sequence[PaperSuggestions], annotations: Annotations) -> None:
        change = Change()
        with self._study.session():
            left = self._study.papers.existing(found.paper for found in proposals)
            annotations.stage_proposals([p for p in proposals if p.paper in left], change)
            self._study.commit(change)

    def _stage_verdict(
        self, annotations: Iterable[Annotation], accepted: bool, change: Change
    ) -> list[Annotation]:
        ontology = self._study.ontology
        resolve = Resolver(ontology)
        named = [found for given in annotations if (found := resolve(Annotation(*given)))]
        if resolve.problems:
            raise InvalidDataError(resolve.problems)
        self._require([annotation.paper for annotation in named])
        Annotations(self._study.db, ontology).stage_verdict(named, accepted, change)
        return named

    def _require(self, papers: Sequence[str]) -> None:
        if missing := set(papers) - self._study.papers.existing(papers):
            raise DileoError(f"the study has no paper {min(missing)!r}")


def _checked(top: int) -> int:
    if top < 1:
        raise DileoError(f"top must be 1 or more, not {top}")
    return top
