"""`study.protocol`: what was planned for the search and the screening."""

from __future__ import annotations

import datetime
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal, get_args

from dileo.core.workspace import Workspace
from dileo.model import terms
from dileo.model.arguments import several
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.model.records import Stage
from dileo.model.terms import Term
from dileo.model.vocabulary import DCTERMS, DS, PROTOCOL_GRAPH, PROV, RDFS, TYPE, mint
from dileo.readers.votes import parse_stage

GRAPH = PROTOCOL_GRAPH
STAGES: tuple[Stage, ...] = get_args(Stage)

Kind = Literal["inclusion", "exclusion", "reason", "inclusion word", "exclusion word"]
_CLASSES: dict[Kind, Term] = {
    "inclusion": DS.InclusionCriterion,
    "exclusion": DS.ExclusionCriterion,
    "reason": DS.ExclusionReason,
    "inclusion word": DS.InclusionWord,
    "exclusion word": DS.ExclusionWord,
}

_Item = tuple[Term, Term, str, list[tuple[Term, Term]]]  # its node, class, label and details


@dataclass(frozen=True, slots=True)
class Search:
    database: str
    query: str | None = None
    date: str | None = None  # ISO 8601
    files: tuple[str, ...] = ()  # the names of its exports
    other: bool = False  # among PRISMA's "other methods", such as citation searching


@dataclass(frozen=True, slots=True)
class Raters:
    """A paper needs one rater, and a second if it is in the cross-checked `share`."""

    share: float = 0

    def needed(self, paper: str) -> int:
        """The sample goes by a hash of the id: the same in every copy, and as the study grows."""
        if self.share in (0, 1):
            return 1 + int(self.share)
        draw = int.from_bytes(hashlib.blake2s(paper.encode(), digest_size=4).digest()) / 2**32
        return 1 + (draw < self.share)

    def __str__(self) -> str:
        sampled = f"one rater, and a random {self.share * 100:g}% by a second"
        return "one rater" if self.share == 0 else "two raters" if self.share == 1 else sampled


@dataclass(frozen=True, slots=True)
class Plan:
    inclusion: list[str] = field(default_factory=list)
    exclusion: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    raters: dict[Stage, Raters] = field(default_factory=dict)  # of the stages that were set
    inclusion_words: list[str] = field(default_factory=list)  # to highlight while screening
    exclusion_words: list[str] = field(default_factory=list)

    def texts(self) -> dict[Kind, list[str]]:
        lists = self.inclusion, self.exclusion, self.reasons
        return dict(
            zip(_CLASSES, (*lists, self.inclusion_words, self.exclusion_words), strict=True)
        )


class Protocol:
    """Each item is a record of its own, so that two copies of a study can both add some."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def get(self) -> Plan:
        """The criteria, reasons and searches in the order in which they were added."""
        plan = Plan()
        texts = {_CLASSES[kind]: listed for kind, listed in plan.texts().items()}
        for kind, said in self._items().values():
            label = said[RDFS.label][0]
            if kind in texts:
                texts[kind].append(label)
            elif kind == DS.Search:
                query, date = (max(said[p], default=None) for p in (DS.searchQuery, DCTERMS.date))
                other = bool({"true", "1"}.intersection(said[DS.otherMethod]))
                plan.searches.append(Search(label, query, date, tuple(said[DS.fileName]), other))
            elif kind == DS.RaterRule and label in STAGES:  # of two copies' rules, the stricter
                share = max(map(float, said[DS.crossChecked]), default=0)
                plan.raters[stage_named(label)] = Raters(share)
        return plan

    def add(self, kind: Kind, *texts: str) -> None:
        """Add criteria, reasons for exclusion, or words to highlight.

        Args:
            kind: "inclusion" or "exclusion" for criteria, "reason", or "inclusion word" or
                "exclusion word".
            texts: The wording of each. One that is there in another letter case is respelt.
        """
        self._put(_text_items(kind, texts))

    def replace(self, texts: Mapping[Kind, Sequence[str]]) -> None:
        """Make these the only criteria, reasons or words of their kinds, in this order.

        Args:
            texts: The wordings, by a kind that `add` takes.
        """
        items, gone = [], []
        with self._workspace.session():
            held = self._items()
            for kind, wanted in texts.items():
                new = list({item[0]: item for item in _text_items(kind, wanted)}.values())
                old = [node for node, (of, _) in held.items() if of == _CLASSES[kind]]
                # An item's place is its age, so a new order dates them all afresh.
                nodes = [item[0] for item in new]
                stay = [node for node in old if node in nodes]
                kept = stay if nodes[: len(stay)] == stay else []
                items += new
                gone += [node for node in old if node not in kept]
            self._put(items, gone)

    def add_search(
        self,
        database: str,
        query: str | None = None,
        date: datetime.date | None = None,
        files: Iterable[str | PurePath] = (),
        *,
        other: bool = False,
        replacing: Search | None = None,
    ) -> None:
        """Record a search, in place of one with the same database, query and date.

        Args:
            database: Where the search was run, or a method such as "Citation searching".
            query: The search string.
            date: The day on which it was run.
            files: Its exports. The flow counts their records under `database`.
            other: Put its records in the flow's column for other methods.
            replacing: The search of which this is a correction.
        """
        day = date.isoformat()[:10] if date else ""
        node = _search_node(Search(database, query, day))
        said = [(DS.searchQuery, query), (DCTERMS.date, day)]
        said += [(DS.fileName, PurePath(file).name) for file in several(files)]
        details = [(predicate, terms.text(text)) for predicate, text in said if text]
        details.append((DS.otherMethod, terms.literal(other)))
        gone = {_search_node(replacing)} - {node} if replacing else ()
        self._put([(node, DS.Search, database, details)], gone)

    def remove_search(self, search: Search) -> None:
        """Remove one search.

        Args:
            search: As `get` gives it.
        """
        self._put([], [_search_node(search)])

    def unset_raters(self, stage: str) -> None:
        """Take back what `set_raters` said.

        Args:
            stage: "abstract" or "full text".
        """
        self._put([], [mint("protocol", "raters", stage_named(stage))])

    def set_raters(self, raters: int, stage: str = "abstract", *, cross_check: float = 0) -> None:
        """Say how many raters a paper needs. Setting this for full texts opens that stage.

        Args:
            raters: 1 or 2.
            stage: "abstract" or "full text".
            cross_check: With one rater, the share of papers, from 0 to 1, that need a second.
        """
        if raters not in (1, 2) or not 0 <= cross_check <= 1 or (raters == 2 and cross_check):
            raise DileoError(
                "a paper needs two raters, or one with a share of 0 to 1 cross-checked"
            )
        stage, share = stage_named(stage), terms.literal(float(raters - 1 or cross_check))
        self._put(
            [(mint("protocol", "raters", stage), DS.RaterRule, stage, [(DS.crossChecked, share)])]
        )

    def remove(self, text: str) -> None:
        """Remove the items that go by a text.

        Args:
            text: A criterion, a reason, the database of searches, or the stage of a rule on raters.
        """
        change = Change(summary="Amend the protocol")
        with self._workspace.session():
            items = self._items().items()
            nodes = [n for n, (_, said) in items if name_key(said[RDFS.label][0]) == name_key(text)]
            if not nodes:
                raise DileoError(f"the protocol has no criterion, reason, search or stage {text!r}")
            change.remove(self._workspace.db.describe(nodes, GRAPH))
            self._workspace.commit(change)

    def _put(self, items: Iterable[_Item], gone: Collection[Term] = ()) -> None:
        change, added = Change(summary="Amend the protocol"), PROV.generatedAtTime
        with self._workspace.session():
            change.remove(self._workspace.db.describe(gone, GRAPH))
            start = datetime.datetime.now(datetime.UTC)
            for place, (node, kind, label, details) in enumerate(items):
                if not label.strip():
                    raise DileoError("an item of the protocol needs a text")
                old = [] if node in gone else self._workspace.db.describe([node], GRAPH)
                change.remove(old)
                now = terms.literal(start + datetime.timedelta(microseconds=place))
                time = next((o for _, p, o, _ in old if p == added), now)
                name = terms.text(" ".join(label.split()))
                for predicate, term in ((TYPE, kind), (RDFS.label, name), (added, time), *details):
                    change.add(node, predicate, term, GRAPH)
            self._workspace.commit(change)

    def _items(self) -> dict[Term, tuple[Term, dict[Term, list[str]]]]:
        """Each item's class and values, oldest first."""
        said: dict[Term, dict[Term, list[str]]] = defaultdict(lambda: defaultdict(list))
        for s, p, o, _ in sorted(self._workspace.db.quads(GRAPH)):
            said[s][p].append(terms.value(o))
        whole = (
            s for s in said if all(said[s][p] for p in (TYPE, RDFS.label, PROV.generatedAtTime))
        )
        order = sorted(
            whole, key=lambda s: datetime.datetime.fromisoformat(said[s][PROV.generatedAtTime][0])
        )
        return {s: (terms.iri(said[s][TYPE][0]), said[s]) for s in order}


def _text_items(kind: Kind, texts: Iterable[str]) -> list[_Item]:
    if kind not in _CLASSES:
        raise DileoError(f"{kind!r} is none of {', '.join(_CLASSES)}")
    return [(mint("protocol", kind, name_key(text)), _CLASSES[kind], text, []) for text in texts]


def _search_node(search: Search) -> Term:
    run = f"{search.query or ''}\n{search.date or ''}"
    key = hashlib.blake2s(run.encode(), digest_size=6).hexdigest()
    return mint("protocol", "search", name_key(search.database), key)


def stage_named(name: str) -> Stage:
    if stage := parse_stage(name):
        return stage
    raise DileoError(f"{name!r} is no stage of screening; write abstract or full text")
