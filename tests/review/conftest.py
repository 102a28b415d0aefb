import shutil

import pytest

from dileo import Study


@pytest.fixture(scope="session")
def empty_study(tmp_path_factory):
    return Study.create(tmp_path_factory.mktemp("empty") / "study").folder


@pytest.fixture
def study(empty_study, tmp_path):
    return Study(shutil.copytree(empty_study, tmp_path / "study"))


@pytest.fixture
def run(dileo, study):
    return lambda *args, **options: dileo("-C", study.folder, *args, **options)


@pytest.fixture
def load(study, tmp_path):
    """Import a text as a file of that name."""

    def import_text(name, text, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return study.import_files(tmp_path / name, **options)

    return import_text
