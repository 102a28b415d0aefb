"""`study.suggestions`: classes and links for a person to accept or reject."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from dileo.assistance.suggestions.annotations import Annotations
from dileo.assistance.suggestions.model import NewTerm, PaperSuggestions, Suggestion
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.papers import Papers
from dileo.model.change import Change
from dileo.model.errors import DileoError, InvalidDataError
from dileo.model.progress import Listener, listening, stage
from dileo.model.records import Annotation, AnnotationRow
from dileo.review.coding_queue import CodingQueue
from dileo.review.codings import Codings
from dileo.review.codings.resolver import Resolver

if TYPE_CHECKING:
    from dileo.assistance.embeddings import Embeddings
    from dileo.assistance.suggestions.fit import Fit, Fitter
    from dileo.assistance.suggestions.uncovered import UncoveredTerms
    from dileo_mining.suggestion import Quality

MOST_STORED = 10_000  # papers of one run; each takes about 20 kB of the store
_PAPERS_AT_ONCE = 2000
_RANKED = 100  # classes of a paper; any further one counts as having no chance
_SLACK = 0.01  # changed papers for each coded one, up to which a few papers need no new fit


class Suggestions:
    """Learns from the accepted coding only; in a blind coder's view, from their own only."""

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        documents: Documents,
        codings: Codings,
        queue: CodingQueue,
        uncovered: Callable[[], UncoveredTerms],
        embeddings: Callable[[], Embeddings],
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._documents = documents
        self._uncovered = uncovered
        self._codings = codings
        self._queue = queue
        self._embeddings = embeddings

    def fit(self) -> None:
        """Learn from the study as it is now. Until that is done, the earlier fit answers."""
        self._current(slack=0)

    @property
    def stale(self) -> bool:
        """Whether it is worth calling `fit`."""
        fit = self._fitter.peek()
        return fit is None or len(fit.recoded) > fit.tolerance

    def for_paper(self, paper: str, top: int = 10) -> PaperSuggestions:
        """One paper's suggestions, from the last fit unless its examples have been recoded.

        Args:
            paper: An id or a DOI.
            top: How many classes to suggest.
        """
        ids, top = self._papers.resolve([paper]), _checked(top)
        fit = self._fitter.get(lambda fit: len(fit.recoded & fit.coded) <= fit.tolerance)
        return self._suggest(fit, ids, top)[0]

    def propose(
        self,
        papers: Iterable[str] | None = None,
        top: int = 5,
        progress: Listener | None = None,
        *,
        store: bool | None = None,
    ) -> list[PaperSuggestions]:
        """Suggest for these papers, or for all that wait to be coded, and store the result.

        Args:
            papers: Ids or DOIs; by default all papers that are neither coded nor excluded.
            top: How many classes to suggest for each.
            progress: Called with a label, the steps done and their total.
            store: Whether to store them; by default only for up to 10,000 papers.
        """
        with listening(progress):
            return list(self.proposals(papers, top, store=store))

    def proposals(
        self, papers: Iterable[str] | None = None, top: int = 5, *, store: bool | None = None
    ) -> Iterator[PaperSuggestions]:
        """As `propose`, but one paper at a time, so that a large run need not be in memory.

        Args:
            papers: Ids or DOIs; by default all papers that are neither coded nor excluded.
            top: How many classes to suggest for each.
            store: Whether to store them; by default only for up to 10,000 papers.
        """
        named = self._queue.waiting() if papers is None else self._papers.resolve(papers)
        ids, top = list(dict.fromkeys(named)), _checked(top)
        store = len(ids) <= MOST_STORED if store is None else store
        fit = self._current(0 if papers is None else _SLACK)
        with stage("Suggesting", len(ids)) as advance:
            for start in range(0, len(ids), _PAPERS_AT_ONCE):
                batch = self._suggest(fit, ids[start : start + _PAPERS_AT_ONCE], top)
                if store:
                    self._store(batch, Annotations(self._workspace.db, fit.allowed.ontology))
                yield from batch
                advance(start + len(batch))

    def likeliest(self, papers: Sequence[str], classes: Sequence[str]) -> list[Suggestion]:
        """Each paper's likeliest of some classes, the likeliest paper first. Nothing is stored.

        Args:
            papers: Ids. One for which all the classes were rejected is left out.
            classes: Names of classes.
        """
        fit, best = self._current(_SLACK), []
        rejected = Annotations(self._workspace.db, fit.allowed.ontology).rejected(papers)
        for start in range(0, len(papers), _PAPERS_AT_ONCE):
            for found in self._suggest(fit, papers[start : start + _PAPERS_AT_ONCE], _RANKED):
                wanted = (Annotation(found.paper, name) for name in classes)
                left = [each for each in wanted if each not in rejected.get(found.paper, ())]
                scored = (each for each in found.classes if each.annotation in left)
                best += [next(scored, Suggestion(left[0], 0.0, None))] if left else []
        return sorted(best, key=lambda suggestion: -suggestion.score)

    def accept(self, annotations: Iterable[Annotation], coder: str | None = None) -> None:
        """Add annotations to the accepted coding, or to a coder's own.

        Args:
            annotations: The classes and links to add.
            coder: Whose coding gets them; by default the accepted one.
        """
        change = Change()
        with self._workspace.session():
            named = self._stage_verdict(annotations, True, change)
            rows = [AnnotationRow(annotation, "", coder) for annotation in named]
            self._workspace.commit(change, self._codings.stage(rows, change))

    def reject(self, annotations: Iterable[Annotation]) -> None:
        """Never suggest these again. No coding changes.

        Args:
            annotations: The classes and links, each for its paper.
        """
        change = Change()
        with self._workspace.session():
            self._stage_verdict(annotations, False, change)
            self._workspace.commit(change)

    def quality(self, top: int = 5) -> Quality | None:
        """Cross-validated agreement with the accepted coding; None if too few papers are coded.

        Args:
            top: How many classes of each paper are scored.
        """
        return self._current(_SLACK).suggester.quality(_checked(top))

    def uncovered(self, top: int = 20) -> list[NewTerm]:
        """The commonest keywords that are no label or synonym of a class.

        Args:
            top: How many to return.
        """
        return self._uncovered().find(_checked(top))

    @functools.cached_property
    def _fitter(self) -> Fitter:
        from dileo.assistance.suggestions.fit import Fitter  # loads SciPy
        from dileo.assistance.texts import TextReader

        texts = TextReader(self._workspace, self._papers, self._documents)
        return Fitter(self._workspace, self._papers, texts, self._codings, self._embeddings())

    def _current(self, slack: float) -> Fit:
        return self._fitter.get(lambda fit: len(fit.recoded | fit.edited) <= slack * len(fit.coded))

    def _suggest(self, fit: Fit, ids: Sequence[str], top: int) -> list[PaperSuggestions]:
        from dileo.assistance.suggestions.proposing import Proposer

        texts = self._fitter.read_texts(ids, fit.embeddings)
        rejected = Annotations(self._workspace.db, fit.allowed.ontology).rejected(ids)
        return list(Proposer(fit).suggest(texts, top, rejected))

    def _store(self, proposals: Sequence[PaperSuggestions], annotations: Annotations) -> None:
        change = Change()
        with self._workspace.session():
            left = self._papers.existing(found.paper for found in proposals)
            annotations.stage_proposals([p for p in proposals if p.paper in left], change)
            self._workspace.commit(change)

    def _stage_verdict(
        self, annotations: Iterable[Annotation], accepted: bool, change: Change
    ) -> list[Annotation]:
        ontology = self._workspace.ontology
        resolve = Resolver(ontology)
        found = (resolve(Annotation(*given)) for given in annotations)
        named = [each for each in found if isinstance(each, Annotation)]
        if resolve.problems:
            raise InvalidDataError(resolve.problems)
        ids = self._papers.resolve(annotation.paper for annotation in named)
        named = [each._replace(paper=id) for each, id in zip(named, ids, strict=True)]
        Annotations(self._workspace.db, ontology).stage_verdict(named, accepted, change)
        return named


def _checked(top: int) -> int:
    if top < 1:
        raise DileoError(f"top must be 1 or more, not {top}")
    return top
