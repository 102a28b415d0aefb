"""A batch of statements to add and remove, which is stored whole or not at all."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from dileo.model.terms import DEFAULT, Quad, Term


@dataclass
class Change:
    """Removals come first, so a statement that is in both sets stays."""

    added: dict[Quad, str] = field(default_factory=dict)  # each with its place in the user's file
    removed: set[Quad] = field(default_factory=set)
    summary: str = ""  # such as "Import codes.csv"; the history adds what was added and removed
    who: str = ""  # by default the rater or coder whom the statements name, or the login name

    def add(self, s: Term, p: Term, o: Term, graph: Term = DEFAULT, where: str = "") -> None:
        self.added.setdefault((s, p, o, graph), where)

    def remove(self, quads: Iterable[Quad]) -> None:
        self.removed.update(quads)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)
