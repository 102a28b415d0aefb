"""Reading what `study.describe()` and `study.study_table()` give."""

from collections import defaultdict
from dataclasses import replace

from dileo.analysis.description.description import Description
from dileo.analysis.description.facets import facet_distribution
from dileo.analysis.description.fields import by_venue, by_year, field_distribution
from dileo.analysis.description.studies import StudyTable, study_table
from dileo.analysis.insights import Insights
from dileo.analysis.insights.paper_sets import CitedPapers, PaperSet
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model.answers import is_bookkeeping
from dileo.model.provenance import ACCEPTED_FROM
from dileo.model.records import NoAnswer, Value
from dileo.review.codings import Codings
from dileo.review.codings.accepted import accepted_table
from dileo.review.codings.reading import Said
from dileo.review.people import People
from dileo.review.screening import Screening


class Describer:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        people: People,
        codings: Codings,
        screening: Screening,
        insights: Insights,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._codings = codings
        self._screening = screening
        self._insights = insights

    def describe(self) -> Description:
        """Of the included papers, and of any other coded one that screening has not ruled out."""
        with self._workspace.session():
            coded, included = self._insights.coded(), self._screening.included()
            by_models, venues = self._people.model_labelled(), self._papers.by_venue()
            fields, values = self._codings.fields(), self._codings.papers_by_value(coded.shared)
            no_answers = self._codings.papers_by_no_answer()
        catalogue = coded.catalogue
        reasons: dict[str, dict[str, PaperSet]] = defaultdict(dict)
        for (question, reason), unanswered in no_answers.items():
            reasons[question][reason] = catalogue.of(unanswered)
        by_field: dict[str, dict[Said, list[str]]] = defaultdict(dict)
        for said, having in values.items():
            by_field[said[1]][said] = having
        answering = (*values.values(), *(s for each in reasons.values() for s in each.values()))
        begun = catalogue.union([coded.ids, *answering]) - coded.excluded
        papers = catalogue.union([included, begun])
        return Description(
            CitedPapers(papers, lambda: coded.papers),
            coded,
            [facet_distribution(coded, name, reasons[name]) for name in coded.names.facets],
            [
                replace(
                    field_distribution(f, by_field[name], begun, reasons[name]),
                    bookkeeping=is_bookkeeping(coded.names.ontology, f.iri),
                )
                for name, f in fields.items()
            ],
            by_year(papers),
            by_venue(venues, papers),
            {id: model for id, model in by_models.items() if id in papers},
        )

    def study_table(self) -> StudyTable:
        with self._workspace.session():
            names, included = self._insights.coded().names, self._screening.included()
            papers = [paper for paper in self._papers.list() if paper.id in included]
            coding = accepted_table(self._workspace, inferred=False)
            answers: list[Value | NoAnswer] = [*self._codings.values(), *self._codings.no_answers()]
            table = study_table(papers, coding, answers, names, self._codings.fields())
            models = self._people.model_labelled()
        if included.isdisjoint(models):
            return table
        coders = (
            [ACCEPTED_FROM + models[paper.id]] if paper.id in models else [] for paper in papers
        )
        entries = [[*row, coder] for row, coder in zip(table.entries, coders, strict=True)]
        return replace(table, questions=[*table.questions, "Coder"], entries=entries)
