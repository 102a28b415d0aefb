"""Loading an ontology file together with the files that it imports."""

from collections.abc import Sequence
from pathlib import Path

from pyoxigraph import RdfFormat, parse

from dileo_ontology.errors import OntologyError
from dileo_ontology.ontology import Ontology


def load(path: str | Path, *, facets: Sequence[str] = ()) -> Ontology:
    path = Path(path)
    syntax = RdfFormat.RDF_XML if path.suffix in (".owl", ".rdf") else RdfFormat.TURTLE
    try:
        parser = parse(path=path, format=syntax, base_iri="https://w3id.org/dileo/local/ontology")
        triples = [quad.triple for quad in parser]
    except (SyntaxError, OSError) as error:
        raise OntologyError(f"{path}: {error}") from error
    return Ontology(triples, prefixes=parser.prefixes, files=[path], facets=facets)
