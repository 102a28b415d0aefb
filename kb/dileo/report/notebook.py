"""A run in a notebook."""

from markupsafe import Markup

from dileo.analysis.insights import Insights
from dileo.analysis.runs.model import Run
from dileo.report import tables
from dileo.report.cells import Table
from dileo.report.paper_lists import PaperLists
from dileo.report.pattern_papers import PatternPapers
from dileo.report.templating import environment, style_sheet


class RunPresenter:
    def __init__(self, insights: Insights) -> None:
        self._insights = insights

    def html(self, run: Run) -> str:
        """In a frame of its own, so that its styles leave the notebook alone."""
        template = environment().get_template("notebook.html")
        names = self._insights.names
        behind = PatternPapers(run, None, names, PaperLists())
        page = template.render(run=run, names=names, behind=behind, style=style_sheet())
        style = "width: 100%; height: 36rem; border: 0; resize: vertical"
        return str(
            Markup('<iframe title="Run" srcdoc="{}" style="{}"></iframe>').format(page, style)
        )

    def tables(self, run: Run) -> dict[str, Table]:
        return tables.run_tables(run, self._insights.coded().papers, self._insights.names)
