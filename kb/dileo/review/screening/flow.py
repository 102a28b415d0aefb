"""The counts of a PRISMA 2020 flow diagram."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

from dileo.corpus.origins import OTHER_SOURCES
from dileo.model.records import Stage
from dileo.review.screening.outcomes import Outcomes, Standing, reasons


class Tally(int):
    """A number of papers that can also say which they are."""

    papers: frozenset[str]

    @classmethod
    def of(cls, papers: Iterable[str]) -> "Tally":
        found = frozenset(papers)
        tally = cls(len(found))
        tally.papers = found
        return tally


@dataclass(frozen=True, slots=True)
class StageCounts:
    """`entered` is the sum of `not_retrieved`, `waiting`, `excluded` and `passed`."""

    entered: Tally
    not_retrieved: Tally
    waiting: Tally
    excluded: Tally
    passed: Tally
    reasons: dict[str, Tally]

    def explained(self) -> dict[str, Tally]:
        """`reasons`, made to add up to `excluded` if there are any."""
        rest = Tally.of(self.excluded.papers.difference(*(n.papers for n in self.reasons.values())))
        return self.reasons | ({"No reason given": rest} if self.reasons and rest else {})


@dataclass(frozen=True, slots=True)
class Column:
    """One route into the study: `identified` less `duplicates` enters the abstract stage."""

    identified: int
    duplicates: int
    unscreened: Tally
    sources: dict[str, int]  # by the protocol's database, or else by file
    stages: dict[Stage, StageCounts]


@dataclass(frozen=True, slots=True)
class Flow:
    """`identified` less `duplicates` is `papers`, which is the sum of the next five counts."""

    identified: int
    duplicates: int
    papers: int
    unscreened: int
    pending: int
    conflicts: int
    excluded: int  # at either stage, or not retrieved
    included: int
    reasons: dict[str, Tally]  # one for each excluded paper that has any
    sources: dict[str, int]  # records by file
    stages: dict[Stage, StageCounts]
    studies: Tally  # the included papers, with linked reports counted once
    full_texts: bool  # whether that stage is held
    databases: Column
    other_methods: Column
    unscreened_coded: Tally  # counted, though screening has not seen them

    @property
    def recorded(self) -> bool:
        """Whether the study knows anything of how its papers were found and chosen."""
        return bool(self.sources or self.duplicates or self.papers > self.unscreened)


def count_flow(
    outcomes: Outcomes,
    files: Mapping[str, Sequence[str]],
    further_reports: Collection[str],
    coded: Collection[str],
) -> Flow:
    """`files` has every paper, with the file of each of its records."""
    standings = outcomes.standings
    status = Counter(standing.status for standing in standings.values())
    sources = Counter(sorted(file for found in files.values() for file in found))
    searches = {file: search for search in outcomes.plan.searches for file in search.files}
    other = {file for file, search in searches.items() if search.other}
    if len(sources) > 1 and OTHER_SOURCES not in searches:
        other.add(OTHER_SOURCES)
    elif OTHER_SOURCES not in searches:
        del sources[OTHER_SOURCES]

    def column(of_others: bool) -> Column:
        """A paper that both routes found goes down that of the databases."""
        papers = [paper for paper, found in files.items() if other.issuperset(found) == of_others]
        own = [(f, p) for p, found in files.items() for f in found if (f in other) == of_others]
        named: dict[str, list[str]] = defaultdict(list)
        for file, paper in sorted(own, key=itemgetter(0)):
            if file in sources:
                named[searches[file].database if file in searches else file].append(paper)
        ranked = sorted(named.items(), key=lambda source: -len(source[1]))
        counts = {name: _records(found) for name, found in ranked}
        stages, unscreened = _stages(papers, outcomes), Tally.of(papers - standings.keys())
        return Column(
            _records([p for _, p in own]), len(own) - len(papers), unscreened, counts, stages
        )

    identified = sum(map(len, files.values()))
    stages = _stages(files, outcomes)
    reports = stages["full text"].passed.papers if standings else frozenset(files)
    return Flow(
        identified=identified,
        duplicates=identified - len(files),
        papers=len(files),
        unscreened=len(files) - len(standings),
        pending=status["pending"],
        conflicts=status["conflict"],
        excluded=status["excluded"],
        included=status["included"],
        reasons=_reasons((standings[paper] for paper in sorted(standings)), outcomes),
        sources=dict(sources.most_common()),
        stages=stages,
        studies=Tally.of(reports.difference(further_reports)),
        full_texts=outcomes.full_texts_needed
        or any(s.stage == "full text" for s in standings.values()),
        databases=column(False),
        other_methods=column(True),
        unscreened_coded=Tally.of(set(coded).difference(standings, further_reports)),
    )


def _records(papers: Sequence[str]) -> int:
    """A count of records is one of papers too, unless some paper has several."""
    return distinct if (distinct := Tally.of(papers)) == len(papers) else len(papers)


def _stages(papers: Collection[str], outcomes: Outcomes) -> dict[Stage, StageCounts]:
    standings = {paper: s for paper in sorted(papers) if (s := outcomes.standings.get(paper))}
    first = {paper: s for paper, s in standings.items() if s.stage == "abstract"}
    second = {paper: s for paper, s in standings.items() if s.stage == "full text"}
    included = {paper for paper, s in standings.items() if s.status == "included"}
    sought = included | second.keys()
    return {
        "abstract": _counts(set(papers), sought, first, outcomes),
        "full text": _counts(sought, included, second, outcomes),
    }


def _counts(
    entered: set[str], passed: set[str], there: Mapping[str, Standing], outcomes: Outcomes
) -> StageCounts:
    out = {paper for paper, standing in there.items() if standing.status == "excluded"}
    missing = {paper for paper in out if there[paper].not_retrieved}
    return StageCounts(
        entered=Tally.of(entered),
        not_retrieved=Tally.of(missing),
        waiting=Tally.of(entered - passed - out),
        excluded=Tally.of(out - missing),
        passed=Tally.of(passed),
        reasons=_reasons(there.values(), outcomes),
    )


def _reasons(standings: Iterable[Standing], outcomes: Outcomes) -> dict[str, Tally]:
    excluded = (s.decisions for s in standings if s.status == "excluded" and not s.not_retrieved)
    return {why: Tally.of(found) for why, found in reasons(excluded, outcomes.plan.reasons).items()}
