"""What a write-up says, apart from any format."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from dileo.analysis.insights.surprises import surprising_gaps
from dileo.model.numbering import numbered
from dileo.model.prose import counted
from dileo.report import contents, evidence, insights, narrative, tables
from dileo.report import description as described
from dileo.report.cells import Table
from dileo.report.figures import charts, distributions, plates, prisma
from dileo.report.figures.evidence import forest_plot, gradient_chart
from dileo.report.figures.svg import footnoted
from dileo.report.methods import methods_paragraph
from dileo.report.publishing import review_methods

if TYPE_CHECKING:
    from dileo.analysis.description.cross import CrossTable
    from dileo.analysis.description.description import Description
    from dileo.analysis.insights.coded import CodedPapers
    from dileo.analysis.insights.trends import Trend
    from dileo.analysis.runs.model import Run
    from dileo.report.source import Source

_TRENDS = 12
_GAP_MAPS = 6
_ASSOCIATIONS = 20


class Figure(NamedTuple):
    caption: str
    svg: str


class Exhibit(NamedTuple):
    name: str  # of its files
    content: Table | Figure
    printed: bool = True  # whether the document has it too


@dataclass
class Section:
    title: str
    paragraphs: list[str]
    exhibits: list[Exhibit] = field(default_factory=list)
    note: str = ""  # for the files that have no caption


def sections(
    study: Source, description: Description, run: Run | None, crosses: Sequence[CrossTable]
) -> Iterator[Section]:
    """The methods, and then the results."""
    yield _methods(study, description, run)
    note = described.model_note(description)
    for section in _results(study, description, run, crosses):
        if note:
            section.exhibits = [_noted(exhibit, note) for exhibit in section.exhibits]
            section.note = note
        yield section


def _noted(exhibit: Exhibit, note: str) -> Exhibit:
    """Each is a file of its own, and will be shown without the methods."""
    content = exhibit.content._replace(caption=f"{exhibit.content.caption} {note}")
    if isinstance(content, Figure):
        content = content._replace(svg=footnoted(content.svg, note))
    return exhibit._replace(content=content)


def _results(
    study: Source, description: Description, run: Run | None, crosses: Sequence[CrossTable]
) -> Iterator[Section]:
    coded, names = description.coded, _FileNames()
    yield from _distributions(description, names)
    if (summaries := described.summary_table(description.fields)).rows:
        yield Section("Numbers and dates", [], [Exhibit("fields", summaries)])
    for cross in crosses:
        name = names.new("cross", cross.row_axis.title, cross.column_axis.title)
        table = described.cross_table(cross)
        caption = f"{table.caption} A bubble's area is its number of papers."
        figure = Figure(caption, distributions.bubble_plot(cross))
        yield Section(cross.title, [], [Exhibit(name, figure), Exhibit(name, table, False)])
    if trends := contents.worth_drawing(every := study.insights.trends()):
        yield _trends(every, trends[:_TRENDS], coded)
    if run:
        yield _findings(run, coded)
    yield _gaps(coded, names)


def _distributions(description: Description, names: _FileNames) -> list[Section]:
    """A field such as who coded a paper is no result, so it has only its files."""
    parts = [Section("The papers", [described.overview(description)])]
    for found in described.worth_charting(description):
        kind = "facet" if found.kind == "facet" else "field"
        name = f"{found.kind}s" if found.kind in ("year", "venue") else names.new(kind, found.title)
        figure = Figure(f"Papers by {found.title}.", distributions.chart(found))
        table = described.distribution_table(found)
        if found.bookkeeping:
            parts[0].exhibits += Exhibit(name, figure, False), Exhibit(name, table, False)
        else:
            exhibits = [Exhibit(name, figure), Exhibit(name, table, len(table.rows) <= 60)]
            parts.append(Section(found.title, [described.sentence(found)], exhibits))
    return parts


def _methods(study: Source, description: Description, run: Run | None) -> Section:
    coded, agreement = description.coded, review_methods.Agreements.of(study)
    paragraphs = [
        narrative.STALE if run and run.stale else "",
        study.settings.description,
        *review_methods.paragraphs(study, coded, agreement),
        described.model_note(description),
        methods_paragraph(run) if run else "",
    ]
    flow = study.screening.flow()
    selection = Figure("The selection of papers.", prisma.flow_diagram(flow, coded.ids))
    exhibits = [
        Exhibit("selection", selection, flow.recorded),
        Exhibit("agreement", agreement.table(coded.names)),
    ]
    if (stopping := study.screening.stopping()).has_curve:
        caption = "Relevant records found against records read, in the order of screening."
        exhibits.append(Exhibit("recall", Figure(caption, prisma.recall_curve(stopping))))
    return Section("Methods", list(filter(None, paragraphs)), exhibits)


def _trends(every: Sequence[Trend], drawn: Sequence[Trend], coded: CodedPapers) -> Section:
    table = insights.trend_table(every, coded.names)
    figure = Figure(table.caption, plates.trend_plate(drawn, coded.names))
    exhibits = [Exhibit("trends", figure), Exhibit("trends", table, False)]
    return Section("Trends", [insights.trends_sentence(every, coded.names)], exhibits)


def _findings(run: Run, coded: CodedPapers) -> Section:
    verdict, names = narrative.verdict(run), coded.names
    found = Section("Findings", [f"{verdict.headline}. {verdict.explanation}"])
    for name, table in tables.run_tables(run, coded.papers, names).items():
        if table.rows:
            printed = name not in ("members", "paths", "places", "associations")
            found.exhibits.append(Exhibit(name, table, printed))
    for pattern in narrative.findings(run):
        found.paragraphs.append(
            f"Pattern {pattern.number}: {narrative.sentence(pattern, run, names)}"
        )
        caption = f"Pattern {pattern.number}, of {counted(len(pattern.papers), 'paper')}."
        figure = Figure(caption, plates.pattern_plate(pattern, run.mined, names))
        found.exhibits.append(Exhibit(f"pattern-{pattern.number}", figure))
    if run.gradient:
        for end in run.gradient.ends:
            words = narrative.group_name(end, run), narrative.sentence(end, run, names)
            found.paragraphs.append(": ".join(words))
        figure = Figure("The papers along the gradient.", gradient_chart(run.gradient, names))
        found.exhibits.append(Exhibit("gradient", figure))
    if pairs := evidence.distinct(run)[:_ASSOCIATIONS]:
        found.paragraphs += (
            f"{evidence.association_heading(pair, names)}: {evidence.association_figures(pair)}."
            for pair in pairs[:3]
        )
        figure = Figure("The strongest associations.", forest_plot(pairs, names))
        found.exhibits.append(Exhibit("odds-ratios", figure))
    found.paragraphs += evidence.notes(run, names)
    for name, (caption, chart) in charts.method_charts(run).items():
        found.exhibits.append(Exhibit(name, Figure(caption, chart), False))
    return found


def _gaps(coded: CodedPapers, names: _FileNames) -> Section:
    gaps, grids = surprising_gaps(coded), contents.gap_maps(coded)
    exhibits = [
        Exhibit("surprising-gaps", insights.surprise_table(gaps, coded)),
        Exhibit("gaps", insights.gap_table(grids, coded.names), False),
    ]
    # Of many facets, only the maps with a surprise in them are worth a figure.
    order = [{coded.names.facet(gap.one), coded.names.facet(gap.other)} for gap in gaps]
    if len(grids) > _GAP_MAPS:
        grids = [grid for grid in grids if {grid.row_facet, grid.column_facet} in order]
        grids.sort(key=lambda grid: order.index({grid.row_facet, grid.column_facet}))
    for grid in grids[:_GAP_MAPS]:
        figure = Figure(insights.gap_basis(grid, coded.names), plates.gap_plate(grid, coded.names))
        name = names.new("gaps", grid.row_facet, grid.column_facet)
        exhibits.append(Exhibit(name, figure, False))
    return Section("Gaps", [insights.gaps_sentence(gaps)], exhibits)


class _FileNames:
    """Names that any file system and LaTeX take, and that differ in more than their case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, *words: str) -> str:
        plain = (unicodedata.normalize("NFKD", w).encode("ascii", "ignore").decode() for w in words)
        stem = "-".join(filter(None, (re.sub(r"\W+", "_", w)[:40].strip("_") for w in plain)))
        name = next(each for each in numbered(stem) if each.lower() not in self._taken)
        self._taken.add(name.lower())
        return name
