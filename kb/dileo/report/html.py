"""The report: one HTML file that needs no network."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from dileo.analysis.insights.surprises import surprising_gaps
from dileo.model import files, progress
from dileo.model.errors import DileoError
from dileo.report import contents
from dileo.report.paper_lists import EmbeddedLists
from dileo.report.pattern_papers import PatternPapers
from dileo.report.templating import environment, static_text, style_sheet

if TYPE_CHECKING:
    from dileo.analysis.runs.model import Run
    from dileo.report.source import Source

_TRENDS = 8


def write_report(
    study: Source,
    run: Run | None,
    path: Path | str,
    crosses: Sequence[tuple[str, str]] = (),
    *,
    force: bool = False,
) -> None:
    """Write the map of the field, a run's findings and the surprising gaps as one HTML file.

    Args:
        study: The study to describe.
        run: One of its runs, or None for a report without findings.
        path: The file to write.
        crosses: The pairs of facets or fields to draw as bubble plots, if not the usual two.
        force: Overwrite a file that is not an unedited report of this study.
    """
    check_report_name(Path(path))
    with study.workspace.writing(force):
        files.check_replaceable(Path(path))
        files.write_text(Path(path), report_html(study, run, crosses))


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in ("", ".html", ".htm"):
        raise DileoError(f"{path}: a report is HTML, so end its name in .html")


@progress.stage("Making the report")
def report_html(study: Source, run: Run | None, crosses: Sequence[tuple[str, str]] = ()) -> str:
    with study.session():
        description, flow = study.describe(), study.screening.flow()
        trends, stopping = study.insights.trends(), study.screening.stopping()
        given = study.runs.input(run) if run else None
    coded = description.coded
    lists = EmbeddedLists(coded.papers)
    page = environment().get_template("report.html")
    return page.render(
        settings=study.settings,
        run=run,
        description=description,
        crosses=description.crosses(crosses),
        coded=coded,
        names=coded.names,
        flow=flow,
        stopping=stopping,
        pattern_trends=contents.pattern_trends(run, coded) if run else [],
        trends=contents.worth_drawing(trends),
        trends_drawn=_TRENDS,
        gaps=surprising_gaps(coded),
        lists=lists,
        behind=run and PatternPapers(run, given, coded.names, lists),
        style=style_sheet(),
        script=Markup(static_text("report.js")),
    )
