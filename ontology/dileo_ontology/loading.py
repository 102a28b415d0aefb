"""Loading an ontology file together with the files that it imports."""

from collections.abc import Sequence
from pathlib import Path

from dileo_ontology.errors import OntologyError
from dileo_ontology.imports import CATALOG, DILEO, Finder, imported_iris, own_addresses
from dileo_ontology.ontology import Ontology
from dileo_ontology.syntaxes import parse_file
from dileo_ontology.syntaxes.parsed import Parsed
from dileo_ontology.syntaxes.rdf import usable_prefixes


def load(path: str | Path, *, facets: Sequence[str] = ()) -> Ontology:
    """Read a file in any syntax. `facets` names classes, in place of those that it marks."""
    path = Path(path)
    finder = Finder(path.parent)
    parts = _with_imports(path, finder)
    prefixes: dict[str, str] = {}
    for part in reversed(parts.values()):
        prefixes |= usable_prefixes(part.prefixes)
    files = [file for file in parts if file == path or file != DILEO]
    try:
        ontology = Ontology(
            (statement for part in parts.values() for statement in part.triples),
            prefixes=prefixes,
            files=files + [finder.catalog] * finder.used_catalog,
            warnings=[warning for part in parts.values() for warning in part.warnings],
            facets=facets,
        )
    except OntologyError as error:
        raise type(error)(f"{path}: {error}") from error
    if not parts[path].triples:
        raise OntologyError("; ".join((f"{path}: it holds no statements", *ontology.warnings)))
    return ontology


def _with_imports(path: Path, finder: Finder) -> dict[Path, Parsed]:
    parts = {path: parse_file(path)}
    waiting = [path]
    known: set[str] = set()
    for importer in waiting:
        iris = imported_iris(parts[importer])
        known |= own_addresses(parts[importer]) if iris else set()
        for iri in (iri for iri in iris if iri not in known):
            known.add(iri)
            found = finder.find(iri, importer)
            if found is None:
                parts[importer].warnings.append(
                    f"{importer.name}: the import <{iri}> has no local file and is left out; "
                    f"put the file beside this one, or list it in {CATALOG}"
                )
            elif not any(map(found.samefile, parts)):
                parts[found] = parse_file(found, base=iri)
                waiting.append(found)
    return parts
