"""Finding the local file for an imported ontology. Nothing is fetched."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from dileo_ontology.errors import OntologyError
from dileo_ontology.labels import split_iri
from dileo_ontology.syntaxes import SUFFIXES, parse_file, read_bytes
from dileo_ontology.syntaxes.parsed import LOCAL, Parsed
from dileo_ontology.vocabulary import OWL, SKOS, TYPE

CATALOG = "catalog-v001.xml"
DILEO = Path(__file__).with_name("dileo.ttl")
_DILEO_IRI = "https://w3id.org/dileo/ontology"
_HEADER_BYTES = 64 * 1024


def _bare(iri: str) -> str:
    return iri.rstrip("#/")


def own_addresses(parsed: Parsed) -> set[str]:
    """The IRI and version IRI of the ontology that a file says it is."""
    kinds = (f"<{OWL}Ontology>", f"<{SKOS}ConceptScheme>")
    headers = (
        t.subject for t in parsed.triples if t.predicate.value == TYPE and str(t.object) in kinds
    )
    header = next(headers, None)
    versions = [
        t.object
        for t in parsed.triples
        if t.subject == header and t.predicate.value == OWL + "versionIRI"
    ]
    return {_bare(str(node)[1:-1]) for node in (header, *versions) if node}


def imported_iris(parsed: Parsed) -> list[str]:
    imports = (t.object for t in parsed.triples if t.predicate.value == OWL + "imports")
    return [_bare(str(node)[1:-1]) for node in imports]


class Finder:
    """Looks in the catalog, then by file name, then in the neighbouring files' headers."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.catalog = folder / CATALOG
        self.used_catalog = False

    def find(self, iri: str, importer: Path) -> Path | None:
        for path in self._listed(iri):
            if os.path.isfile(path):
                self.used_catalog = True
                return Path(os.path.normpath(path))
        for path in self._named(iri, importer.parent):
            if os.path.isfile(path) and not path.samefile(importer):
                return Path(os.path.normpath(path))
        declaring = (path for path in self._neighbours(importer) if _declares(path, iri))
        return next(declaring, DILEO if iri == _DILEO_IRI else None)

    def _listed(self, iri: str) -> Iterator[Path]:
        for start, target, is_prefix in self._entries:
            if _bare(start) == iri or (is_prefix and iri.startswith(start)):
                yield from _local(target + iri[len(start) :], self._folder)

    @cached_property
    def _entries(self) -> list[tuple[str, str, bool]]:
        if not self.catalog.is_file():
            return []
        from xml.etree import ElementTree

        try:
            root = ElementTree.fromstring(read_bytes(self.catalog))
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise OntologyError(f"{self.catalog}: not valid XML: {error}") from error
        entries = []
        for group in root.iter():
            base = group.get("{http://www.w3.org/XML/1998/namespace}base", "")
            base = base[: base.rfind("/") + 1]
            for entry in group:
                start = entry.get("name") or entry.get("uriStartString")
                target = entry.get("uri") or entry.get("rewritePrefix")
                if start and target:
                    target = target if ":" in target else base + target
                    entries.append((start, target, "uriStartString" in entry.attrib))
        return entries

    def _named(self, iri: str, folder: Path) -> Iterator[Path]:
        if iri.startswith(("file:", LOCAL)):
            yield from _local(iri.removeprefix(LOCAL), self._folder)
        namespace, name = split_iri(iri)
        if name.lower().endswith(SUFFIXES):
            yield folder / split_iri(namespace)[1] / unquote(name)
            yield folder / unquote(name)

    def _neighbours(self, importer: Path) -> list[Path]:
        folders = (importer.parent, self._folder, self._folder / "imports")
        files = {path for folder in folders for path in folder.glob("*")} - {importer}
        return sorted(path for path in files if path.suffix.lower() in SUFFIXES and path.is_file())


def _local(address: str, folder: Path) -> Iterator[Path]:
    if address.startswith("file:"):
        from urllib.request import url2pathname

        yield folder / url2pathname(urlsplit(address).path)
    elif "://" not in address:
        yield folder / unquote(address)


def _declares(path: Path, iri: str) -> bool:
    try:
        with path.open("rb") as file:
            mentioned = split_iri(iri)[1].partition(".")[0].encode() in file.read(_HEADER_BYTES)
        return mentioned and iri in own_addresses(parse_file(path))
    except (OntologyError, OSError):
        return False  # a neighbour need not be an ontology at all
