import pytest

from dileo.readers.bibliographies import read_bibliography
from dileo.readers.bibliographies.sheets import read_bibliography_table
from dileo.readers.tables import read_table


@pytest.fixture(scope="session")
def read():
    return lambda path: read_bibliography(path) or read_bibliography_table(read_table(path))


@pytest.fixture(scope="session")
def parse(read, tmp_path_factory):
    """Read a text as a file of that name."""
    folder = tmp_path_factory.mktemp("exports")

    def run(text, name="export.txt", encoding="utf-8"):
        (folder / name).write_bytes(text.encode(encoding))
        return read(folder / name)

    return run
