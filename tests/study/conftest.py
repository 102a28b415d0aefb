import pytest

from dileo import Study


@pytest.fixture
def study(tmp_path, store):
    """An empty study, in each kind of store."""
    return Study.create(tmp_path / "study", store=store)


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_file
