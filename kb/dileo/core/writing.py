"""The one write path: validate a change, then store it whole."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from dileo.core.store.database import Database
from dileo.model.change import Change
from dileo.model.errors import InvalidDataError, Problem, has_errors
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import BLANKS, DS, OURS, PAPERS, RUNS, mint, paper_id

if TYPE_CHECKING:
    from dileo.core.validation.validator import Validator

_QUADS_IN_A_LOOK_UP = 10_000
_GRAPHS_NOT_LOGGED = (mint("graph", "suggestions"),)


def commit(
    db: Database, validator: Validator, change: Change, problems: Sequence[Problem]
) -> list[Problem]:
    with db.session():
        if not _changes_anything(db, change) and not has_errors(problems):
            return []
        warnings = validator.check_change(change, problems)
        quads = itertools.chain(change.added, change.removed)
        db.write(
            change.added,
            change.removed,
            papers=_papers_touched(change),
            data=any(not graph and not s.startswith(RUNS) for s, _, _, graph in quads),
            # Only what the change brings was checked, so an earlier verdict must be of these rules.
            state={} if validator.known_valid() else {DS.validUnder: ""},
        )
    return warnings


def restore_invalid(db: Database, change: Change, problems: Sequence[Problem]) -> list[Problem]:
    """Store the backup of an invalid study. It stays marked so, and mining refuses it."""
    if has_errors(problems):
        raise InvalidDataError(problems)
    db.write(change.added, change.removed, papers=None, data=True, state={DS.validUnder: ""})
    return [Problem("", "the study was invalid when exported; see `dileo validate`", "warning")]


def _changes_anything(db: Database, change: Change) -> bool:
    dropped = [quad for quad in change.removed if quad not in change.added]
    return any(_stored(db, dropped)) or not all(_stored(db, change.added))


def _stored(db: Database, quads: Collection[Quad]) -> Iterator[bool]:
    remaining = iter(quads)
    while chunk := list(itertools.islice(remaining, _QUADS_IN_A_LOOK_UP)):
        for graph in {quad[3] for quad in chunk}:
            wanted = [quad for quad in chunk if quad[3] == graph]
            held = set(db.describe({quad[0] for quad in wanted}, graph))
            yield from (quad in held for quad in wanted)


def _papers_touched(change: Change) -> set[str] | None:
    """None where that cannot be told from the IRIs, as with the user's own."""
    mentioned: set[Term] = set()
    for s, _, o, graph in itertools.chain(change.added, change.removed):
        if s.startswith(RUNS) or graph in _GRAPHS_NOT_LOGGED:
            continue
        if not s.startswith(OURS) or s.startswith(BLANKS) or len(mentioned) > _QUADS_IN_A_LOOK_UP:
            return None
        mentioned.update(term for term in (s, o) if term.startswith(PAPERS))
    return {paper_id(term) or "" for term in mentioned}
