"""What a report reads of a study."""

from contextlib import AbstractContextManager
from typing import Protocol

from dileo.analysis.insights import Insights
from dileo.core.settings import Settings
from dileo.review.screening import Screening


class Source(Protocol):
    """A `Study` is one."""

    @property
    def settings(self) -> Settings: ...
    @property
    def screening(self) -> Screening: ...
    @property
    def insights(self) -> Insights: ...
    def session(self) -> AbstractContextManager[None]: ...
