"""A description in tables and sentences, the same in the terminal, on a page and in a paper."""

from collections.abc import Sequence

from dileo.analysis.description.counts import Distribution, told_apart
from dileo.analysis.description.cross import CrossTable
from dileo.analysis.description.description import Description
from dileo.model.prose import counted, listed, percent
from dileo.report.cells import Cell, Measure, Share, Table, printed
from dileo.review import people

_NAMED = 3
_STATISTICS = {"min": "Min", "q1": "Q1", "median": "Median", "q3": "Q3", "max": "Max"}
_STATISTICS |= {"mean": "Mean", "sd": "SD"}


def overview(description: Description) -> str:
    total, coded = len(description.papers), len(description.coded)
    years, venues = description.years.counts, description.venues.counts
    text = f"The study includes {counted(total, 'paper')}"
    if years:
        first, last = years[0].label, years[-1].label
        text += f", published from {first} to {last}" if years[1:] else f", published in {first}"
    if venues:
        text += f"{'' if years else ','} in {counted(len(venues), 'venue')}"
    if total and not coded:
        text += ". None has an accepted class yet"
    elif coded < total:
        rest = counted(total - coded, "is", "are")
        text += f". {rest} not yet coded, so the shares of classes are of the other {coded:,}"
    return f"{text}. {model_note(description)}".rstrip()


def model_note(description: Description) -> str:
    """Empty if people made every coding."""
    return people.model_note(description.model_labelled)


def sentence(distribution: Distribution) -> str:
    """The typical classes or values, and the papers that have none."""
    numeric = distribution.kind == "number" and "sd" in distribution.summary
    parts = [_spread(distribution) if numeric else _commonest(distribution)]
    parts += (f"{c.label} in {len(c):,}" for c in distribution.missing.values() if c.papers)
    said = "; ".join(filter(None, parts))
    return f"{distribution.title}, in {counted(distribution.of, 'paper')}: {said}."


def _spread(distribution: Distribution) -> str:
    summary = distribution.summary
    low, q1, median, q3, high = (
        printed(Measure(summary[name])) for name in ("min", "q1", "median", "q3", "max")
    )
    values = counted(int(summary["values"]), "value")
    return f"median {median} (quartiles {q1} and {q3}, range {low} to {high}) of {values}"


def _commonest(distribution: Distribution) -> str:
    top = sorted((c for c in distribution.used if not c.depth), key=lambda count: -len(count))
    cut = len(top[_NAMED]) if top[_NAMED:] else 0  # a tie with one that is not named is not told
    named = [count for count in top[:_NAMED] if len(count) > cut]
    if top and not named:
        return f"{len(top):,} different ones, none in more than {counted(cut, 'paper')}"
    each = [f"{c.label} ({len(c):,}, {percent(c.share)}{', inferred' * c.inferred})" for c in named]
    return "most often " * bool(cut) + listed(each) if each else ""


def basis(distribution: Distribution) -> str:
    """What the shares are of, and whether they add up."""
    top = sum(len(count) for count in distribution.counts if not count.depth)
    text = f"Shares are of {counted(distribution.of, 'paper')}, with Wilson 95% intervals."
    if top > len(distribution.answered):
        text += " A paper may count more than once."
    if any(count.depth for count in distribution.counts):
        text += " A class counts the papers of its subclasses too."
    return text


def distribution_table(distribution: Distribution) -> Table:
    counts = [*distribution.counts, *(c for c in distribution.missing.values() if c.papers)]
    nested = any(count.depth for count in counts)
    return Table(
        f"Papers by {distribution.title}. {basis(distribution)}",
        (distribution.title, *["Under"] * nested, "Papers", "Of", "Share", "Low", "High"),
        [
            (c.title, *[c.parent] * nested, len(c), c.of, *map(Share, (c.share, *c.interval)))
            for c in counts
        ],
    )


def summarised(fields: Sequence[Distribution]) -> list[Distribution]:
    return [field for field in fields if field.kind in ("number", "date") and field.used]


def summary_table(fields: Sequence[Distribution]) -> Table:
    def cell(value: float | str | None) -> Cell:
        return value if value is None or isinstance(value, str) else Measure(value)

    return Table(
        "Summaries of the numbers and dates, over all values. A paper may have several.",
        ("Field", "Papers", "Values", *_STATISTICS.values()),
        [
            (
                field.title,
                len(field.answered),
                int(field.summary["values"]),
                *(cell(field.summary.get(name)) for name in _STATISTICS),
            )
            for field in summarised(fields)
        ],
    )


def cross_basis(table: CrossTable) -> str:
    where = ", in one group if it has several" if table.grouped else ""
    return f"A paper counts wherever it has both{where}."


def cross_table(table: CrossTable) -> Table:
    """The last row and column count each paper once, so they need not be sums."""
    rows: list[Sequence[Cell]] = [
        (name, *map(len, cells), len(row))
        for name, row, cells in zip(told_apart(table.rows), table.rows, table.cells, strict=True)
    ]
    return Table(
        f"Papers: {table.title}. {cross_basis(table)}",
        (table.row_axis.title, *told_apart(table.columns), "All papers"),
        [*rows, ("All papers", *map(len, table.columns), None)] if rows else [],
    )


def worth_charting(description: Description) -> list[Distribution]:
    """All but what no paper has, and texts that seldom recur."""
    research = description.coded.names.research_facets
    facets = sorted(description.facets, key=lambda facet: facet.name not in research)
    every = (description.years, description.venues, *facets, *description.fields)
    return list(filter(_recurs, every))


def _recurs(found: Distribution) -> bool:
    sizes = [len(count) for count in found.used]
    recurring = sum(size for size in sizes if size > 1)
    if found.kind == "text":
        return 2 * recurring > sum(sizes)
    return bool(recurring if found.kind == "venue" else sizes)
