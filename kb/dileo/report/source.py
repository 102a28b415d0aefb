"""What a report reads of a study."""

from contextlib import AbstractContextManager
from typing import Protocol

from dileo.analysis.description.description import Description
from dileo.analysis.description.studies import StudyTable
from dileo.analysis.insights import Insights
from dileo.analysis.runs.runs import Runs
from dileo.core.settings import Settings
from dileo.core.workspace import Workspace
from dileo.review.adjudication import Adjudication
from dileo.review.protocol import Protocol as ReviewProtocol
from dileo.review.screening import Screening


class Source(Protocol):
    """A `Study` is one."""

    @property
    def workspace(self) -> Workspace: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def screening(self) -> Screening: ...
    @property
    def insights(self) -> Insights: ...
    @property
    def adjudication(self) -> Adjudication: ...
    @property
    def protocol(self) -> ReviewProtocol: ...
    @property
    def runs(self) -> Runs: ...
    def describe(self) -> Description: ...
    def study_table(self) -> StudyTable: ...
    def session(self) -> AbstractContextManager[None]: ...
