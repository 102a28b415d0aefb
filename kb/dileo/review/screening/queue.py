"""What waits for a rater, and what they were offered."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dileo.model import files
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.model.records import Stage
from dileo.review.screening.outcomes import Outcomes, Turn, settle

_REMEMBERED = 200  # a longer list is stale before its end
_SKIPPED = 10  # papers that a rater may pass over and still be following the order


@dataclass(frozen=True, slots=True)
class Progress:
    decided: int
    included: int
    remaining: int
    since_last_include: int


@dataclass
class View:
    """A stage as one rater may know it."""

    known: dict[str, bool] = field(default_factory=dict)  # the papers that do not wait for them
    ties: list[str] = field(default_factory=list)  # which they could break
    open: list[str] = field(default_factory=list)  # the others that wait, of those with decisions


def view(outcomes: Outcomes, rater: str, stage: Stage) -> View:
    """Where the protocol is silent, a paper is offered until two raters have seen it."""
    seen, key, rule = View(), name_key(rater), outcomes.plan.raters.get(stage)
    for paper, standing in outcomes.standings.items():
        if stage == "full text" and standing.stage != stage and standing.status != "included":
            continue
        decisions = outcomes.at(paper, stage)
        status = settle(
            decisions, rule.needed(paper) if rule else 2, doubt_passes=stage == "abstract"
        )
        own = [decision for decision in decisions if name_key(decision.rater) == key]
        if status in ("included", "excluded"):
            seen.known[paper] = status == "included"
        elif own:
            seen.known[paper] = own[0].include
        elif stage == "abstract" and not decisions:
            seen.known[paper] = True  # it went straight to its full text
        else:
            (seen.ties if status == "conflict" else seen.open).append(paper)
    return seen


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
