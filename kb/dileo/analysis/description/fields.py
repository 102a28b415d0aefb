"""Years, venues and the values of fields, counted and summarised."""

import math
import statistics
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, pairwise, repeat, starmap
from typing import TypeVar

from dileo.analysis.description.counts import (
    Count,
    Distribution,
    Kind,
    Places,
    missing_counts,
    text_counts,
)
from dileo.analysis.insights.paper_sets import PaperSet
from dileo.model.fields import Field, shown
from dileo.review.codings.reading import Said

Key = TypeVar("Key")
Sortable = TypeVar("Sortable", float, str)

_DISTINCT_NUMBERS = 24  # more are counted in ranges
_RANGES = 10


def by_year(papers: PaperSet) -> Distribution:
    catalogue, of = papers.catalogue, len(papers)
    years = ((str(year), papers & catalogue.published(year)) for year in sorted(catalogue.years))
    counts = [Count(year, year, dated, of) for year, dated in years if dated]
    return _distribution("year", "Year", "year", counts, papers)


def by_venue(venues: Mapping[str, Collection[str]], papers: PaperSet) -> Distribution:
    named = (((held, None), venue) for venue, held in _among(venues, papers))
    return _distribution("venue", "Venue", "venue", text_counts(named, len(papers)), papers)


def _among(
    index: Mapping[Key, Collection[str]], papers: PaperSet
) -> Iterator[tuple[Key, list[str]]]:
    wanted = set(papers if index else ())
    kept = ((key, list(filter(wanted.__contains__, held))) for key, held in index.items())
    return ((key, held) for key, held in kept if held)


def field_distribution(
    field: Field,
    values: Mapping[Said, Collection[str]],
    everyone: PaperSet,
    reasons: Mapping[str, Set[str]],
) -> Distribution:
    """Dates are counted by year. Words in a field of numbers are counted, but not summarised."""
    numbers: list[tuple[Places, float]] = []
    texts: list[tuple[Places, str]] = []
    for (_, _, value, group), papers in _among(values, everyone):
        if isinstance(value, str | bool):
            texts.append(((papers, group), shown(value)))
        else:
            numbers.append(((papers, group), float(value)))
    kind: Kind = "number" if numbers or field.kind == "number" else "text"
    summary: dict[str, float | str]
    if field.kind == "date" and texts:
        kind, dates = "date", _each_use(texts)
        years = ((place, int(text[0] + text[1:].partition("-")[0])) for place, text in texts)
        counts = _each_number(years, len(everyone))
        summary = {"min": dates[0], "median": dates[(len(dates) - 1) // 2], "max": dates[-1]}
    else:
        counts = _number_counts(numbers, len(everyone)) + text_counts(texts, len(everyone))
        summary = _number_summary(_each_use(numbers))
    summary["values"] = sum(len(papers) for (papers, _), _ in numbers or texts)
    return _distribution(field.name, field.label, kind, counts, everyone, reasons, summary)


def _each_use(pairs: Iterable[tuple[Places, Sortable]]) -> list[Sortable]:
    """Sorted, and once for each paper."""
    in_order = sorted((value, len(papers)) for (papers, _), value in pairs)
    return list(chain.from_iterable(starmap(repeat, in_order)))


def _distribution(
    name: str,
    label: str,
    kind: Kind,
    counts: Sequence[Count],
    everyone: PaperSet,
    reasons: Mapping[str, Set[str]] | None = None,
    summary: Mapping[str, float | str] | None = None,
) -> Distribution:
    answered = everyone.catalogue.union(count.papers for count in counts)
    missing = missing_counts(everyone, answered, reasons or {})
    return Distribution(
        name, label, kind, len(everyone), tuple(counts), answered, missing, summary or {}
    )


def _number_summary(numbers: Sequence[float]) -> dict[str, float | str]:
    if not numbers:
        return {}
    several = len(numbers) > 1
    q1, median, q3 = (
        statistics.quantiles(numbers, method="inclusive") if several else [*numbers] * 3
    )
    mean = statistics.fmean(numbers)
    away = math.dist(numbers, [mean] * len(numbers)) if numbers[0] != numbers[-1] else 0.0
    spread = {"sd": away / math.sqrt(len(numbers) - 1)} if several else {}
    ends = {"min": numbers[0], "q1": q1, "median": median, "q3": q3, "max": numbers[-1]}
    return {**ends, "mean": mean, **spread}


def _written(number: float) -> str:
    return f"{number:.15g}"


def _each_number(pairs: Iterable[tuple[Places, float]], of: int) -> list[Count]:
    places: dict[float, list[Places]] = defaultdict(list)
    for place, number in pairs:
        places[number].append(place)
    return [Count.at(_written(n), places[n], of) for n in sorted(places)]


def _number_counts(pairs: Sequence[tuple[Places, float]], of: int) -> list[Count]:
    numbers = _each_use(pairs)
    # Numbers that seldom recur would each get a bar of one paper.
    if len(set(numbers)) <= min(_DISTINCT_NUMBERS, max(_RANGES, len(numbers) / 2)):
        return _each_number(pairs, of)
    edges = _edges(numbers)
    places: list[list[Places]] = [[] for _ in edges[1:]]
    for place, number in pairs:
        places[bisect_right(edges, number) - 1].append(place)
    whole = all(number.is_integer() for number in {*numbers, *edges})
    labels = (
        f"{_written(low)} to {_written(high - 1) if whole else f'<{_written(high)}'}"
        for low, high in pairwise(edges)
    )
    return [Count.at(label, found, of) for label, found in zip(labels, places, strict=True)]


def _edges(numbers: Sequence[float]) -> list[float]:
    """Round limits around sorted numbers: powers of ten if most would share the first range."""
    low, middle, high = numbers[0], numbers[len(numbers) // 2], numbers[-1]
    if low >= 0 and middle * _RANGES * 2 < high:
        least = next(number for number in numbers if number)
        first, last = (math.floor(math.log10(end)) for end in (least, high))
        edges = [0.0] * (low == 0) + [10.0**power for power in range(first - 1, last + 3)]
    else:
        rough = high / _RANGES - low / _RANGES
        power = math.floor(math.log10(rough))
        step = next(n * 10.0**power for n in (1, 2, 5, 10) if n * 10.0**power >= rough)
        steps = range(math.floor(low / step) - 1, math.floor(high / step) + 3)
        edges = [round(n * step, -power) for n in steps]
    return edges[bisect_right(edges, low) - 1 : bisect_right(edges, high) + 1]
