"""What waits for a rater, and what they were offered."""

import contextlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

from dileo.core.cache import replaced
from dileo.model import files
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.model.records import Stage
from dileo.review.screening.outcomes import Decision, Outcomes, Turn, settle

_WHEN = attrgetter("time", "paper")
_REMEMBERED = 200  # a longer list is stale before its end
_SKIPPED = 10  # papers that a rater may pass over and still be following the order


@dataclass(frozen=True, slots=True)
class Progress:
    decided: int
    included: int
    remaining: int
    since_last_include: int


@dataclass(frozen=True)
class View:
    """A stage as one rater may know it."""

    rules: object
    own: dict[str, Decision]  # oldest first
    known: dict[str, bool]  # the papers that do not wait for them
    ties: dict[str, None]  # which they could break
    open: dict[str, None]  # the others that wait, of those with decisions


def view(
    outcomes: Outcomes,
    rater: str,
    stage: Stage,
    earlier: View | None = None,
    changed: Collection[str] = (),
) -> View:
    """Where the protocol is silent, a paper is offered until two raters have seen it.

    `earlier` spares looking at any but the papers that have `changed` since.
    """
    seen = View(outcomes.rules, {}, {}, {}, {})
    key, rule = name_key(rater), outcomes.plan.raters.get(stage)
    if earlier and earlier.rules != outcomes.rules:
        earlier = None
    for paper in outcomes.standings.keys() & changed if earlier else outcomes.standings:
        standing, decisions = outcomes.standings[paper], outcomes.at(paper, stage)
        if own := [decision for decision in decisions if name_key(decision.rater) == key]:
            seen.own[paper] = own[0]
        if stage == "full text" and standing.stage != stage and standing.status != "included":
            continue
        status = settle(
            decisions, rule.needed(paper) if rule else 2, doubt_passes=stage == "abstract"
        )
        if status in ("included", "excluded"):
            seen.known[paper] = status == "included"
        elif own:
            seen.known[paper] = own[0].include
        elif stage == "abstract" and not decisions:
            seen.known[paper] = True  # it went straight to its full text
        else:
            (seen.ties if status == "conflict" else seen.open)[paper] = None
    if earlier is None:
        return replace(seen, own=_oldest_first(seen.own))
    same = {paper for paper, now in seen.own.items() if earlier.own.get(paper) == now}
    new = _oldest_first({paper: now for paper, now in seen.own.items() if paper not in same})
    decided = replaced(earlier.own, set(changed) - same, new)
    if new and earlier.own and min(map(_WHEN, new.values())) < _WHEN(_last(earlier.own)):
        decided = _oldest_first(decided)
    return View(
        seen.rules,
        decided,
        replaced(earlier.known, changed, seen.known),
        replaced(earlier.ties, changed, seen.ties),
        replaced(earlier.open, changed, seen.open),
    )


def _oldest_first(own: dict[str, Decision]) -> dict[str, Decision]:
    return {decision.paper: decision for decision in sorted(own.values(), key=_WHEN)}


def _last(own: dict[str, Decision]) -> Decision:
    return next(reversed(own.values()))


class Offers:
    """The papers last offered to each rater, which tell whether a decision followed the order."""

    def __init__(self, cache: Path) -> None:
        self._file = cache / "offered.json"

    def remember(self, rater: str, papers: Sequence[str], among: int) -> None:
        offers = self._load() | {name_key(rater): (list(papers[:_REMEMBERED]), among)}
        with contextlib.suppress(DileoError, OSError):  # a read-only study takes no decisions
            files.write_text(self._file, json.dumps(offers))

    def turn(self, rater: str, paper: str, outcomes: Outcomes) -> Turn | None:
        offered, among = self._load().get(name_key(rater), ([], 0))
        unread = [id_ for id_ in offered if id_ not in outcomes.decisions]
        return Turn(len(outcomes.decisions), among) if paper in unread[: _SKIPPED + 1] else None

    def _load(self) -> dict[str, tuple[list[str], int]]:
        with contextlib.suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._file.read_text(encoding="utf-8")))
        return {}
