"""An inverted index, from whatever papers can have to those that have it, kept in the cache."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from dileo.core.cache import Derived, Stored
from dileo.core.store.backend import Row
from dileo.core.store.database import Database
from dileo.core.workspace import Workspace
from dileo.model.vocabulary import paper_iri

Key = TypeVar("Key", bound=tuple[Hashable, ...])  # of JSON's texts, numbers, truths and null


def paper_index(
    workspace: Workspace, name: str, read: Callable[[set[str] | None], Iterable[tuple[Key, str]]]
) -> Derived[dict[Key, list[str]]]:
    """Each key's papers, sorted. `read` gives the keys of some papers, or with None of all."""

    def update(old: dict[Key, list[str]], changed: set[str]) -> dict[Key, list[str]]:
        new = inverted(pair for pair in (read(changed) if changed else ()) if pair[1] in changed)
        for key, papers in old.items():
            if not changed.isdisjoint(papers):
                papers = [paper for paper in papers if paper not in changed]
            if key in new:
                new[key] = sorted(papers + new[key])
            elif papers:
                new[key] = papers
        return new

    file = Stored[dict[Key, list[str]]](
        f"{name}.json",
        lambda index: (list(index.items()), {}),
        lambda items, _: {tuple(key): papers for key, papers in items},  # type: ignore[misc]
        slack=20,
    )
    return Derived(workspace, lambda: inverted(read(None)), update, file)


def select_of(db: Database, query: str, papers: Iterable[str] | None) -> list[Row]:
    """Run a query for these values of ?paper, or for all. `%s` is where they are to go."""
    if papers is None:
        return db.select(query.replace("%s", "", 1))
    return db.select_each(query.replace("%s", "VALUES ?paper { %s }", 1), map(paper_iri, papers))


def inverted(pairs: Iterable[tuple[Key, str]]) -> dict[Key, list[str]]:
    found: dict[Key, set[str]] = {}
    for key, paper in pairs:
        found.setdefault(key, set()).add(paper)
    return {key: sorted(papers) for key, papers in found.items()}
