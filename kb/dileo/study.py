"""A study: a folder with settings, an ontology and a store. This class only joins the parts."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dileo import files, writing
from dileo.change import Change
from dileo.codings import Codings
from dileo.errors import Problem
from dileo.papers import Papers
from dileo.readers.ontology import read_ontology
from dileo.settings import Settings
from dileo.store.database import Database
from dileo.store.opening import open_backend
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.adjudication import Adjudication
    from dileo.documents import Documents
    from dileo.engineering import Engineering
    from dileo.exchange.importing import Imported
    from dileo.glossary import Glossary
    from dileo.insights import Insights
    from dileo.keywords import Keywords
    from dileo.queries import Answer, Queries
    from dileo.runs.runs import Runs
    from dileo.screening import Screening
    from dileo.search import Search
    from dileo.suggestions import Suggestions
    from dileo.updates import Updates
    from dileo.validation.validator import Report, Validator

StrPath = str | os.PathLike[str]


class Study:
    """Threads and processes may use one study at once; each takes its turn at the store."""

    def __init__(self, folder: StrPath = ".") -> None:
        self.folder = Path(os.path.abspath(folder))
        self.settings = Settings(self.folder)
        self.cache = self.folder / "cache"
        self._loaded: tuple[object, Ontology] | None = None
        self._loading = threading.Lock()
        self.db = Database(
            open_backend(self.folder, self.settings.section("store")), lambda: self.ontology
        )
        self.papers = Papers(self)
        self.codings = Codings(self)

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
        """Make a study with a copy of `ontology`, which is DiLEO by default.

        `store` is the query endpoint of a SPARQL server to keep it in, in place of the folder.
        """
        from dileo.creation import create_folder

        folder = Path(os.path.abspath(folder))
        source = Path(ontology) if ontology else None
        create_folder(folder, source, title, description, store, update_url)
        study = cls(folder)
        study.validator.start()
        return study

    @classmethod
    def demo(cls, folder: StrPath) -> Study:
        """Make a study of the model-labelled JCDL example, or open the one that is there."""
        from dileo.demo import demo_study

        return demo_study(cls, Path(folder))

    @property
    def ontology(self) -> Ontology:
        """The ontology as its files are now."""
        with self._loading:
            path, facets = self.settings.ontology, self.settings.facets
            if self._loaded is None or self._loaded[0] != _marks(path, facets, self._loaded[1]):
                ontology = read_ontology(path, facets)
                self._loaded = _marks(path, facets, ontology), ontology
            return self._loaded[1]

    def session(self) -> AbstractContextManager[None]:
        """Hold the store, so that nobody else writes between the calls inside."""
        return self.db.session()

    def commit(self, change: Change, problems: Sequence[Problem] = ()) -> list[Problem]:
        """Validate and store a change, and return the warnings.

        `problems` are those met in making it. With any error, InvalidDataError lists them all.
        """
        return writing.commit(self, change, problems)

    def import_files(
        self,
        paths: Iterable[StrPath] | StrPath,
        coder: str | None = None,
        mapping: StrPath | None = None,
        *,
        replace: bool = False,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> Imported:
        """Import sheets, bibliographies and RDF as one batch.

        With `replace`, the papers that the sheets annotate lose their other annotations.
        """
        from dileo.exchange.importing import import_files

        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        return import_files(
            self,
            [Path(path) for path in given],
            coder=coder,
            mapping=Path(mapping) if mapping else None,
            replace=replace,
            progress=progress,
        )

    def export(self, path: StrPath, *, annotations: bool = False) -> None:
        """Write the format that the extension names; .nq is the whole study."""
        from dileo.exchange.exporting import export

        export(self, Path(path), annotations=annotations)

    def validate(self, *, full: bool = False) -> Report:
        """Check everything; with `full`, use no remembered verdict."""
        return self.validator.check_study(full=full)

    def query(self, query: str | Path, /, **parameters: object) -> Answer:
        """Run SPARQL text, a file or a shipped query."""
        return self.queries.run(query, **parameters)

    @cached_property
    def validator(self) -> Validator:
        from dileo.validation.validator import Validator

        return Validator(self)

    @cached_property
    def queries(self) -> Queries:
        from dileo.queries import Queries

        return Queries(self)

    @cached_property
    def updates(self) -> Updates:
        from dileo.updates import Updates

        return Updates(self)

    @cached_property
    def runs(self) -> Runs:
        from dileo.runs.runs import Runs

        return Runs(self)

    @cached_property
    def engineering(self) -> Engineering:
        from dileo.engineering import Engineering

        return Engineering(self)

    @cached_property
    def screening(self) -> Screening:
        from dileo.screening import Screening

        return Screening(self)

    @cached_property
    def adjudication(self) -> Adjudication:
        from dileo.adjudication import Adjudication

        return Adjudication(self)

    @cached_property
    def documents(self) -> Documents:
        from dileo.documents import Documents

        return Documents(self)

    @cached_property
    def keywords(self) -> Keywords:
        from dileo.keywords import Keywords

        return Keywords(self)

    @cached_property
    def glossary(self) -> Glossary:
        from dileo.glossary import Glossary

        return Glossary(self)

    @cached_property
    def suggestions(self) -> Suggestions:
        from dileo.suggestions import Suggestions

        return Suggestions(self)

    @cached_property
    def search(self) -> Search:
        from dileo.search import Search

        return Search(self)

    @cached_property
    def insights(self) -> Insights:
        from dileo.insights import Insights

        return Insights(self)


def _marks(path: Path, facets: Sequence[str], ontology: Ontology) -> object:
    """What changes when the ontology's files, or the choice of them, is edited."""
    return path, facets, [files.mark(file) for file in (path, *ontology.files)]
