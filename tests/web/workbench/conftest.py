import pytest
from playwright.sync_api import expect

from browsing import browser, open_page  # noqa: F401
from dileo.model.records import Paper
from dileo.study import Study

expect.set_options(timeout=60_000)

ABSTRACT = (
    "A digital library is a managed collection of information with services for its users. "
    "We ran a survey with a questionnaire to inform the design of a digital library interface."
)


@pytest.fixture
def study(tmp_path):
    """Three papers that nobody has screened or coded."""
    study = Study.create(tmp_path / "study")
    study.papers.add(*(Paper(f"p{n}", f"Paper {n}", 2000 + n, ABSTRACT) for n in (1, 2, 3)))
    return study
