"""The report: one HTML file that needs no network."""

from __future__ import annotations

from collections.abc import Set
from pathlib import Path

from markupsafe import Markup

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.runs.model import Run
from dileo.model import files
from dileo.model.errors import DileoError
from dileo.report import contents, narrative
from dileo.report.source import Source
from dileo.report.templating import address, environment, static_text, style_sheet

_TRENDS = 24
_PAPERS_IN_A_CELL = 30


class CellPapers:
    """Numbers the papers that the gap map's cells list, so that the file holds each once."""

    def __init__(self, coded: CodedPapers) -> None:
        self._coded = coded
        self._numbers: dict[str, int] = {}

    def numbers(self, papers: Set[str]) -> str:
        newest = self._coded.newest(papers, _PAPERS_IN_A_CELL)
        return " ".join(str(self._numbers.setdefault(id, len(self._numbers))) for id in newest)

    def table(self) -> list[tuple[str, str | None, str | None]]:
        papers = (self._coded.papers[id] for id in self._numbers)
        return [(narrative.citation(paper), paper.title, address(paper)) for paper in papers]


def write_report(study: Source, run: Run, path: Path | str) -> None:
    check_report_name(Path(path))
    files.write_text(Path(path), report_html(study, run))


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in ("", ".html", ".htm"):
        raise DileoError(f"{path}: a report is HTML, so end its name in .html")


def report_html(study: Source, run: Run) -> str:
    with study.session():
        coded, flow = study.insights.coded(), study.screening.flow()
        trends = study.insights.trends()
    page = environment().get_template("report.html")
    return page.render(
        settings=study.settings,
        run=run,
        coded=coded,
        names=coded.names,
        flow=flow,
        pattern_trends=contents.pattern_trends(run, coded),
        class_trends=contents.worth_drawing(trends, _TRENDS),
        trend_count=len(trends),
        gap_maps=contents.gap_maps(coded),
        cell_papers=CellPapers(coded),
        style=style_sheet(),
        script=Markup(static_text("report.js")),
    )
