import pytest

from dileo_ontology import DILEO, load

HEADER = """\
@prefix : <http://example.org/o#> .
@prefix ds: <https://w3id.org/dileo/study#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


@pytest.fixture(scope="session")
def shipped():
    return load(DILEO)


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="ontology.owl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def turtle_file(write):
    return lambda body, name="ontology.ttl": write(HEADER + body, name)


@pytest.fixture
def turtle(turtle_file):
    """Load a few lines of Turtle."""
    return lambda body, **options: load(turtle_file(body), **options)
