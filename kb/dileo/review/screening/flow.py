"""The counts of a PRISMA 2020 flow diagram."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from dileo.corpus.origins import OTHER_SOURCES
from dileo.model.records import Stage
from dileo.review.screening.outcomes import Outcomes, Standing, reasons


@dataclass(frozen=True, slots=True)
class StageCounts:
    """`entered` is the sum of `not_retrieved`, `waiting`, `excluded` and `passed`."""

    entered: int
    not_retrieved: int
    waiting: int
    excluded: int
    passed: int
    reasons: dict[str, int]

    def explained(self) -> dict[str, int]:
        """`reasons`, made to add up to `excluded` if there are any."""
        rest = self.excluded - sum(self.reasons.values())
        return self.reasons | ({"No reason given": rest} if self.reasons and rest else {})


@dataclass(frozen=True, slots=True)
class Column:
    """One route into the study: `identified` less `duplicates` enters the abstract stage."""

    identified: int
    duplicates: int
    unscreened: int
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
    reasons: dict[str, int]  # one for each excluded paper that has any
    sources: dict[str, int]  # records by file
    stages: dict[Stage, StageCounts]
    studies: int  # the included papers, with linked reports counted once
    full_texts: bool  # whether that stage is held
    databases: Column
    other_methods: Column
    unscreened_coded: int  # mined, though screening has not seen them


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
        records = sum((file in other) == of_others for found in files.values() for file in found)
        named: Counter[str] = Counter()
        for file, count in sources.items():
            if (file in other) == of_others:
                named[searches[file].database if file in searches else file] += count
        stages, unscreened = _stages(papers, outcomes), sum(p not in standings for p in papers)
        return Column(records, records - len(papers), unscreened, dict(named.most_common()), stages)

    identified = sum(map(len, files.values()))
    further = sum(standings[p].status == "included" for p in further_reports if p in standings)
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
        stages=_stages(files, outcomes),
        studies=status["included"] - further if standings else len(files) - len(further_reports),
        full_texts=outcomes.full_texts_needed
        or any(s.stage == "full text" for s in standings.values()),
        databases=column(False),
        other_methods=column(True),
        unscreened_coded=len(set(coded).difference(standings, further_reports)),
    )


def _stages(papers: Collection[str], outcomes: Outcomes) -> dict[Stage, StageCounts]:
    standings = [found for paper in sorted(papers) if (found := outcomes.standings.get(paper))]
    first = [standing for standing in standings if standing.stage == "abstract"]
    second = [standing for standing in standings if standing.stage == "full text"]
    included = sum(standing.status == "included" for standing in standings)
    sought = len(second) + sum(standing.status == "included" for standing in first)
    return {
        "abstract": _counts(len(papers), sought, first, outcomes),
        "full text": _counts(sought, included, second, outcomes),
    }


def _counts(entered: int, passed: int, there: list[Standing], outcomes: Outcomes) -> StageCounts:
    out = sum(standing.status == "excluded" for standing in there)
    missing = sum(standing.not_retrieved for standing in there)
    waiting = entered - passed - out
    return StageCounts(entered, missing, waiting, out - missing, passed, _reasons(there, outcomes))


def _reasons(standings: Iterable[Standing], outcomes: Outcomes) -> dict[str, int]:
    excluded = (s.decisions for s in standings if s.status == "excluded" and not s.not_retrieved)
    return reasons(excluded, outcomes.plan.reasons)
