"""A study: a folder with settings, an ontology and a history. This class only joins the parts."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.core.settings import FILE_NAME
from dileo.core.workspace import Workspace
from dileo.corpus import papers
from dileo.model.arguments import several
from dileo.model.errors import DileoError, ForbiddenError
from dileo.model.progress import Listener, listening
from dileo.review.codings import Codings
from dileo.review.people import People
from dileo_ontology import Ontology

if TYPE_CHECKING:
    import rdflib

    from dileo.analysis.answer import Answer
    from dileo.analysis.description.describer import Describer
    from dileo.analysis.description.description import Description
    from dileo.analysis.description.studies import StudyTable
    from dileo.analysis.insights import Insights
    from dileo.analysis.queries import Queries
    from dileo.analysis.reasoning import Reasoning
    from dileo.analysis.runs.runs import Runs
    from dileo.assistance.embeddings import Embeddings
    from dileo.assistance.estimates import Estimates
    from dileo.assistance.estimates.predictions import Predictor
    from dileo.assistance.glossary import Glossary
    from dileo.assistance.keywords import Keywords
    from dileo.assistance.language_models import LanguageModels
    from dileo.assistance.search import Search
    from dileo.assistance.suggestions import Suggestions
    from dileo.assistance.suggestions.uncovered import UncoveredTerms
    from dileo.core.validation.validator import Report
    from dileo.corpus.documents import Documents
    from dileo.exchange.engineering import Engineering
    from dileo.exchange.engineering.scheme import Scheme
    from dileo.exchange.exporting import Exporter
    from dileo.exchange.history import History
    from dileo.exchange.importing import Imported, Importer
    from dileo.exchange.sheet_preview import Sheets
    from dileo.exchange.updates import Updates
    from dileo.report.notebook import RunPresenter
    from dileo.review.adjudication import Adjudication
    from dileo.review.coding_queue import CodingQueue
    from dileo.review.duplicates.duplicates import Duplicates
    from dileo.review.protocol import Protocol
    from dileo.review.screening import Screening
    from dileo.review.team import Team
    from dileo.sheets import Sheet

StrPath = str | os.PathLike[str]


class Papers(papers.Papers):
    """Merging needs the parts that stand on the papers, so `duplicates` is joined on here."""

    def __init__(self, workspace: Workspace, duplicates: Callable[[], Duplicates]) -> None:
        super().__init__(workspace)
        self._duplicates = duplicates

    @cached_property
    def duplicates(self) -> Duplicates:
        return self._duplicates()


class Study:
    """Threads and processes may use one study at once; each takes its turn at the store."""

    def __init__(self, folder: StrPath = ".") -> None:
        self._join(Workspace(Path(os.path.abspath(folder))))

    def _join(self, workspace: Workspace) -> None:
        self.folder, self.workspace = workspace.folder, workspace
        self.settings = self.workspace.settings
        self.people = People(self.workspace)
        self.papers = Papers(self.workspace, self._duplicates)
        self.codings = Codings(self.workspace, self.papers, self.people, lambda: self.documents)

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"

    @classmethod
    def create(
        cls,
        folder: StrPath,
        ontology: StrPath | None = None,
        store: str | None = None,
        *,
        update_url: str | None = None,
        title: str = "",
        description: str = "",
    ) -> Study:
        """Make a new study.

        Args:
            folder: Where to make it. It may hold other files, but no study.
            ontology: The ontology or scheme of which it gets a copy; by default DiLEO.
            store: The query endpoint of a SPARQL server to keep its statements in.
            update_url: That server's update endpoint, if it is unusual.
            title: The title of its reports; by default the folder's name.
            description: What it is about, for its reports.
        """
        from dileo.core.creation import create_folder

        folder = Path(os.path.abspath(folder))
        source = Path(ontology) if ontology else None
        create_folder(folder, source, title, description, store, update_url)
        study = cls(folder)
        study.workspace.start()
        return study

    @classmethod
    def demo(cls, folder: StrPath) -> Study:
        """Make a study of the model-labelled JCDL example, or open the one that is there.

        Args:
            folder: The study's folder.
        """
        from dileo.exchange import demo

        if not Path(folder, FILE_NAME).exists():
            study = cls.create(folder, title=demo.TITLE, description=demo.DESCRIPTION)
        elif (study := cls(folder)).settings.title != demo.TITLE:
            raise DileoError(f"{folder} is another study; give the demo a folder of its own")
        if not study.papers.count():
            study.import_files(demo.FILES)
        return study

    @classmethod
    def from_sheet(
        cls,
        path: StrPath,
        folder: StrPath,
        ontology: StrPath | None = None,
        mapping: StrPath | None = None,
    ) -> tuple[Study, Sheet, Imported]:
        """Make a study that holds a coding sheet; return it, the sheet as read, and the import.

        Args:
            path: The sheet.
            folder: Where to make the study.
            ontology: The sheet's ontology or scheme; by default it is inferred.
            mapping: A file that says how to read the sheet's columns.
        """
        from dileo.exchange.sheet_study import accept_majority, read_for_mining

        path = Path(path)
        given = (Path(file) if file else None for file in (ontology, mapping))
        sheet, ontology = read_for_mining(path, Path(folder), *given)
        study = cls.create(folder, ontology, title=path.stem)
        imported = study._importer.store(sheet.batch)
        imported.problems.extend(accept_majority(study.codings, study.settings, path))
        return study, sheet, imported

    @property
    def ontology(self) -> Ontology:
        """The ontology as its files are now."""
        return self.workspace.ontology

    def session(self) -> AbstractContextManager[None]:
        """Hold the store, so that nobody else writes between the calls inside."""
        return self.workspace.session()

    def revision(self) -> str:
        """A value that differs after every write, sync or edit. It waits for nobody."""
        return self.workspace.db.stamp()

    def import_files(
        self,
        paths: Iterable[StrPath] | StrPath,
        coder: str | None = None,
        mapping: StrPath | None = None,
        *,
        replace: bool = False,
        same_papers: bool = False,
        progress: Listener | None = None,
    ) -> Imported:
        """Import sheets, bibliographies and RDF as one batch.

        Args:
            paths: The files.
            coder: Keep the annotations as this coder's own.
            mapping: A file that says how to read a coding sheet's columns.
            replace: The papers that the sheets annotate lose their other annotations.
            same_papers: Take a known id as that paper, however its title differs.
            progress: Called with a stage's name, how much is done, and the total.
        """
        with listening(progress):
            return self._importer.import_files(
                [Path(path) for path in several(paths)],
                coder=coder,
                mapping=Path(mapping) if mapping else None,
                replace=replace,
                same_papers=same_papers,
            )

    def export(
        self,
        path: StrPath,
        *,
        annotations: bool = False,
        included: bool = False,
        decisions: bool = False,
        force: bool = False,
    ) -> None:
        """Write the format that the extension names; .nq is the whole study.

        Args:
            path: The file to write.
            annotations: In a .csv, write annotations in place of papers.
            included: Leave out the papers that screening has not included.
            decisions: Write the papers, each with what screening has made of it.
            force: Overwrite a file that is not an unedited export of this study.
        """
        with self.workspace.writing(force):
            self._exporter.export(
                Path(path), annotations=annotations, included=included, decisions=decisions
            )

    def publish(self, folder: StrPath, *, force: bool = False) -> list[Path]:
        """Write a copy for a data repository, without the history or the full texts.

        Args:
            folder: Where the files go.
            force: Overwrite files that are not unedited exports of this study.
        """
        with self.workspace.writing(force):
            return self._exporter.publish(Path(folder))

    def as_of(self, tag: str) -> Study:
        """A temporary copy of the study as it was, to read, mine and export.

        Args:
            tag: A tag, or the id of a change.
        """
        from dileo.exchange.tags import write_state

        id, folder = self.history.get(tag).id, Path(tempfile.mkdtemp(prefix="dileo-"))
        write_state(self.workspace, id, folder)
        past = Study(folder)
        past.workspace.as_of = tag
        for each in (folder, past.workspace.local):
            weakref.finalize(past.workspace, shutil.rmtree, each, ignore_errors=True)
        return past

    def seen_by(self, coder: str) -> Study:
        """The study as a blind coder has it: the papers, the scheme and their own work.

        It follows this study, and takes changes to that work only.

        Args:
            coder: Their name.
        """
        from dileo.exchange.own_history import OwnHistory
        from dileo.review.blinding import projection

        view, workspace = Study.__new__(Study), projection(self.workspace, coder, self.team)
        view._join(workspace)
        view.history = OwnHistory(workspace, view.papers, self.history)
        return view

    def validate(self, *, full: bool = False) -> Report:
        """Check the whole study with SHACL and the reasoner.

        Args:
            full: Use no remembered verdict.
        """
        return self.workspace.validator.check_study(full=full)

    def graph(self, coder: str | None = None) -> rdflib.Graph:
        """A copy of the ontology, papers, accepted coding and runs, as an rdflib graph.

        Args:
            coder: Give this coder's own coding instead.
        """
        if coder:
            self.people.find([coder])
        return self.queries.graph(self.codings.graph(coder))

    def query(
        self, query: str | Path, /, *, inferred: bool = False, **parameters: object
    ) -> Answer:
        """Run SPARQL text, a file or a shipped query.

        Args:
            query: The text, the file, or a shipped query's name.
            inferred: Whether it also sees the types, links and subclasses that follow.
            parameters: The value of each `$name` in the query.
        """
        return self.queries.run(query, inferred=inferred, **parameters)

    @cached_property
    def reasoning(self) -> Reasoning:
        from dileo.analysis.reasoning import Reasoning

        return Reasoning(self.workspace, self.papers, lambda: self.runs)

    def describe(self) -> Description:
        """Count the papers by each facet, year, venue and field."""
        return self._describer.describe()

    def study_table(self) -> StudyTable:
        """Each included paper, with its answer to each facet and field."""
        return self._describer.study_table()

    @cached_property
    def sheets(self) -> Sheets:
        from dileo.exchange.sheet_preview import Sheets

        return Sheets(self.workspace, self.codings, self._importer)

    @cached_property
    def history(self) -> History:
        from dileo.exchange.history import History

        return History(self.workspace, self.papers)

    @cached_property
    def queries(self) -> Queries:
        from dileo.analysis.queries import Queries

        return Queries(self.workspace, self.papers, lambda: self.screening.excluded())

    @cached_property
    def updates(self) -> Updates:
        from dileo.exchange.updates import Updates

        return Updates(self.workspace, self.papers, self.codings, self.queries)

    @cached_property
    def documents(self) -> Documents:
        from dileo.corpus.documents import Documents

        return Documents(self.workspace, self.papers, self.codings.stage_anchors)

    @cached_property
    def team(self) -> Team:
        from dileo.review.team import Team

        if self.workspace.coder:
            raise ForbiddenError("only the study's owner can do this, not a coder")
        return Team(self.workspace, self.people, lambda: self.screening)

    @cached_property
    def protocol(self) -> Protocol:
        from dileo.review.protocol import Protocol

        return Protocol(self.workspace)

    @cached_property
    def screening(self) -> Screening:
        from dileo.review.screening import Screening

        return Screening(self.workspace, self.papers, self.people, self.protocol, self.codings)

    @cached_property
    def adjudication(self) -> Adjudication:
        from dileo.review.adjudication import Adjudication

        return Adjudication(self.workspace, self.papers, self.people, self.codings, self.screening)

    @cached_property
    def coding_queue(self) -> CodingQueue:
        from dileo.review.coding_queue import CodingQueue

        return CodingQueue(self.workspace, self.papers, self.codings, self.screening)

    @cached_property
    def runs(self) -> Runs:
        from dileo.analysis.runs.runs import Runs

        return Runs(
            self.workspace,
            self.papers,
            self.codings,
            self.screening,
            self.queries,
            self._run_presenter,
        )

    @cached_property
    def insights(self) -> Insights:
        from dileo.analysis.insights import Insights

        return Insights(self.workspace, self.papers, self.codings, self.screening)

    @cached_property
    def keywords(self) -> Keywords:
        from dileo.assistance.keywords import Keywords

        return Keywords(self.workspace, self.papers, self.documents)

    @cached_property
    def glossary(self) -> Glossary:
        from dileo.assistance.glossary import Glossary
        from dileo.report.glossary import write_glossary

        return Glossary(self.workspace, self.papers, self.documents, write_glossary)

    @cached_property
    def suggestions(self) -> Suggestions:
        from dileo.assistance.suggestions import Suggestions

        return Suggestions(
            self.workspace,
            self.papers,
            self.documents,
            self.codings,
            self.coding_queue,
            self._uncovered_terms,
            lambda: self.embeddings,
        )

    @cached_property
    def models(self) -> LanguageModels:
        from dileo.assistance.language_models import LanguageModels

        return LanguageModels(
            self.workspace,
            self.papers,
            self.people,
            self.documents,
            self.codings,
            self.screening,
            self.protocol,
        )

    @cached_property
    def estimates(self) -> Estimates:
        from dileo.assistance.estimates import Estimates

        return Estimates(
            self.workspace,
            self.papers,
            self.people,
            self.codings,
            self.screening,
            self.insights,
            self._predictor,
        )

    def _run_presenter(self) -> RunPresenter:
        from dileo.report.notebook import RunPresenter

        return RunPresenter(self.insights)

    def _predictor(self) -> Predictor:
        from dileo.assistance.estimates.predictions import Predictor
        from dileo.assistance.texts import TextReader

        texts = TextReader(self.workspace, self.papers, self.documents)
        return Predictor(self.workspace, texts, self.codings, self.models)

    @cached_property
    def embeddings(self) -> Embeddings:
        from dileo.assistance.embeddings import Embeddings

        return Embeddings(self.workspace, self.papers, self.documents)

    @cached_property
    def search(self) -> Search:
        from dileo.assistance.search import Search
        from dileo.assistance.search.entries import EntryReader

        return Search(
            self.workspace,
            self.papers,
            self.runs,
            EntryReader(
                self.workspace,
                self.papers,
                self.documents,
                self.codings,
                self.keywords,
                self.glossary,
            ),
            lambda: self.embeddings,
        )

    @cached_property
    def engineering(self) -> Engineering:
        from dileo.exchange.engineering import Engineering
        from dileo.report.codebook.page import write_codebook

        return Engineering(
            self.workspace,
            self.papers,
            self.screening,
            self.coding_queue,
            self.runs,
            write_codebook,
        )

    @cached_property
    def scheme(self) -> Scheme:
        from dileo.exchange.engineering.scheme import Scheme

        return Scheme(
            self.workspace, self.papers, self.codings, self.insights, lambda: self.suggestions
        )

    @cached_property
    def _describer(self) -> Describer:
        from dileo.analysis.description.describer import Describer

        return Describer(
            self.workspace, self.papers, self.people, self.codings, self.screening, self.insights
        )

    @cached_property
    def _exporter(self) -> Exporter:
        from dileo.exchange.exporting import Exporter

        return Exporter(self.workspace, self.papers, self.codings, self.screening)

    @cached_property
    def _importer(self) -> Importer:
        from dileo.exchange.importing import Importer

        return Importer(self.workspace, self.papers, self.codings, self.screening)

    def _duplicates(self) -> Duplicates:
        from dileo.review.duplicates.duplicates import Duplicates

        return Duplicates(self.workspace, self.papers, self.documents, self.screening)

    def _uncovered_terms(self) -> UncoveredTerms:
        from dileo.assistance.suggestions.uncovered import UncoveredTerms

        return UncoveredTerms(
            self.workspace, self.papers, self.documents, self.keywords, self.glossary
        )
