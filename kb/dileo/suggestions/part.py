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
    from dileo.suggestions.proposing import Proposer
    from dileo_mining.suggestion import Quality

_PAPERS_AT_ONCE = 2000
_DRIFT = 0.1  # the change in the number of coded papers that is worth learning again for
_SLACK = 0.01  # changed papers for each coded one, up to which a few papers need no new fit


class Suggestions:
    """Learns from the accepted coding only, so no coder sees another's work through it."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._proposer: Proposer | None = None
        self._fitting = threading.RLock()

    def fit(self) -> None:
        """Learn from the study as it is now. Until that is done, the earlier fit answers."""
        self._current(slack=0)

    @property
    def stale(self) -> bool:
        """Whether it is worth calling `fit`."""
        if (proposer := self._for_this_ontology()) is None:
            return True
        if proposer.fit.revision == self._study.db.revision():
            return False
        coded = proposer.fit.coded
        return abs(len(self._study.codings.coded()) - coded) > _DRIFT * coded

    def for_paper(self, paper: str, top: int = 10) -> PaperSuggestions:
        """One paper's suggestions, from the last fit that was made for this ontology."""
        ids, top = self._study.papers.resolve([paper]), _checked(top)
        return self._suggest(self._for_this_ontology() or self._current(_SLACK), ids, top)[0]

    def propose(
        self,
        papers: Iterable[str] | None = None,
        top: int = 5,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> list[PaperSuggestions]:
        """Suggest for these papers, or for all that wait to be coded, and store the result."""
        ids, top = self._named_or_waiting(papers), _checked(top)
        proposer = self._current(0 if papers is None else _SLACK)
        proposals = []
        for start in range(0, len(ids), _PAPERS_AT_ONCE):
            batch = self._suggest(proposer, ids[start : start + _PAPERS_AT_ONCE], top)
            self._store(batch, Annotations(self._study.db, proposer.allowed.ontology))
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
        return self._current(_SLACK).fit.suggester.quality(_checked(top))

    def uncovered(self, top: int = 20) -> list[NewTerm]:
        """The commonest keywords that are no label or synonym of a class."""
        from dileo.suggestions.uncovered import uncovered

        return uncovered(self._study, _checked(top))

    def _named_or_waiting(self, papers: Iterable[str] | None) -> list[str]:
        study = self._study
        if papers is not None:
            named = study.papers.resolve([papers] if isinstance(papers, str) else papers)
            return list(dict.fromkeys(named))
        with study.session():
            done = study.codings.coded() | study.screening.excluded()
            return [id for id in study.papers.ids() if id not in done]

    def _for_this_ontology(self) -> Proposer | None:
        proposer = self._proposer
        same = proposer and proposer.allowed.ontology.digest == self._study.ontology.digest
        return proposer if same else None

    def _current(self, slack: float) -> Proposer:
        from dileo.suggestions.allowed import Allowed
        from dileo.suggestions.fit import learn, recall
        from dileo.suggestions.proposing import Proposer

        study = self._study
        with self._fitting:
            last = self._for_this_ontology()
            allowed = last.allowed if last else Allowed(study.validator.rules, study.cache)
            fit = last.fit if last else recall(study, allowed)
            changed = study.db.changed_since(fit.revision) if fit else None
            if fit is None or changed is None or len(changed) > slack * fit.coded:
                fit = learn(study, allowed)
            self._proposer = Proposer(allowed, fit)
            return self._proposer

    def _suggest(self, proposer: Proposer, ids: Sequence[str], top: int) -> list[PaperSuggestions]:
        from dileo.suggestions.fit import read_texts

        with self._study.session():
            texts = read_texts(self._study, ids)
            rejected = Annotations(self._study.db, proposer.allowed.ontology).rejected(ids)
        return list(proposer.suggest(texts, top, rejected))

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
        ids = self._study.papers.resolve(annotation.paper for annotation in named)
        named = [each._replace(paper=id) for each, id in zip(named, ids, strict=True)]
        Annotations(self._study.db, ontology).stage_verdict(named, accepted, change)
        return named


def _checked(top: int) -> int:
    if top < 1:
        raise DileoError(f"top must be 1 or more, not {top}")
    return top
