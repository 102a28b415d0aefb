"""The papers that wait for adjudication, brought up to date by paper."""

from collections.abc import Collection

from dileo.core.cache import Derived, Stored
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.review.adjudication.comparing import Comparer
from dileo.review.adjudication.comparison import Difference

_Known = dict[str, list[Difference] | None]  # None until a paper's differences are asked for


class Queue:
    """Finding them means reading every coding that was accepted, so their ids are kept on disk."""

    def __init__(self, workspace: Workspace, papers: Papers, comparer: Comparer) -> None:
        self._comparer = comparer

        def update(old: _Known, changed: set[str]) -> _Known:
            unchanged = {paper: old[paper] for paper in old.keys() - changed}
            return unchanged | self.among(papers.existing(changed))

        file = Stored[_Known](
            "adjudication-queue.npz",
            lambda known: ([*known], {}),
            lambda ids, _: dict.fromkeys(ids),
        )
        self._known = Derived[_Known](
            workspace, lambda: {**self.among(comparer.comparable())}, update, file
        )

    def papers(self) -> set[str]:
        return set(self._known.get())

    def all(self) -> dict[str, list[Difference]]:
        """Call it within a session."""
        known = self._known.get()
        known.update(self.among([paper for paper in known if known[paper] is None]))
        return {paper: list(known[paper] or ()) for paper in sorted(known)}

    def among(self, papers: Collection[str]) -> dict[str, list[Difference]]:
        return {c.paper: c.differences() for c, _ in self._comparer.compare(papers) if c.waits}
