import random

import pytest

from browsing import browser, open_page  # noqa: F401
from dileo.model.records import Annotation, Paper
from dileo.model.spreadsheets import write_table
from dileo.study import Study

AWKWARD = "</script><img src=x onerror=alert(1)> 50% & $x_1$ \\input{a} " + "long " * 40


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Two clear groups under a scheme with no properties, no years, and markup in every text."""
    folder = tmp_path_factory.mktemp("awkward")
    rows = [(facet, None, f"{facet} {AWKWARD}", None) for facet in "abcd"]
    rows += [(f"{f}{n}", f, f"={f}{n} {AWKWARD}", AWKWARD) for f in "ab" for n in range(100)]
    rows += [(f"{f}{n}", f, f"={f}{n} {AWKWARD}", AWKWARD) for f in "cd" for n in range(2)]
    write_table(folder / "scheme.csv", ("class", "parent", "label", "definition"), rows)
    study = Study.create(folder / "study", folder / "scheme.csv", title=AWKWARD)
    study.papers.add(*(Paper(f"p{n}", AWKWARD, url="javascript:alert(1)") for n in range(41)))
    study.codings.add(Annotation(f"p{n}", f"{f}{n % 2}") for n in range(40) for f in "abcd")
    return study, study.runs.mine()


@pytest.fixture(scope="session")
def noise(tmp_path_factory):
    study, chance = Study.create(tmp_path_factory.mktemp("noise")), random.Random(1)
    names = study.insights.names
    study.codings.add(
        Annotation(f"p{n}", chance.choice(names.members(facet)))
        for n in range(50)
        for facet in names.facets
    )
    return study
