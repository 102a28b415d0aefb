"""An ontology from any file that holds one, a scheme sheet included."""

from collections.abc import Sequence
from pathlib import Path

from dileo.model import limits
from dileo.model.errors import DileoError
from dileo.readers import qdc
from dileo.readers.tables import MISSING, SUFFIXES, Table, read_tables
from dileo_ontology import Ontology, OntologyError, from_scheme, load, syntaxes
from dileo_ontology.cache import cached_ontology
from dileo_ontology.vocabulary import HAS_ANNOTATION, SKOS, SUBCLASS

_COLUMNS = (
    ("class", "class id", "class name", "code"),
    ("parent", "parents", "parent class", "superclass"),
    ("label",),
    ("definition", "description"),
    ("type", "range", "datatype", "value type"),
)


def read_ontology(path: Path, facets: Sequence[str] = ()) -> Ontology:
    """With the hierarchy that the reasoner infers."""
    limits.check_file(path)
    return cached_ontology(path, facets, lambda: _parse(path, facets))


def _parse(path: Path, facets: Sequence[str]) -> Ontology:
    if path.suffix.lower() in SUFFIXES:
        return _read_scheme(path, facets)
    if path.suffix.lower() == qdc.SUFFIX:
        return qdc.read_codebook(path, facets)
    return load(path, facets=facets)


def is_scheme(path: Path) -> bool:
    """Whether a file of unknown kind holds classes, and no coding."""
    suffix = path.suffix.lower()
    try:
        if suffix in SUFFIXES:
            table, columns = scheme_table(path)
            known = len(columns) - columns.count(None)
            return columns[1] is not None and 2 * known > len(table.header)
        if suffix in syntaxes.SUFFIXES:
            used = {triple.predicate.value for triple in syntaxes.parse_file(path).triples}
            return HAS_ANNOTATION not in used and not used.isdisjoint((SUBCLASS, SKOS + "broader"))
    except (DileoError, OntologyError):
        return False
    return suffix == qdc.SUFFIX


def scheme_table(path: Path) -> tuple[Table, list[int | None]]:
    """The table that is a scheme, and its columns: class, parent, label, definition and type."""
    for table in read_tables(path):
        columns = [table.find(*names) for names in _COLUMNS]
        if columns[0] is not None and table.find("paper") is None:
            return table, columns
    raise DileoError(
        f"{path}: a scheme has the columns class, parent, label and definition; "
        "to infer an ontology from a coding sheet, run `dileo mapping` on it"
    )


def _read_scheme(path: Path, facets: Sequence[str]) -> Ontology:
    table, columns = scheme_table(path)
    empty = [""] * len(table.rows)
    names, *details = (empty if column is None else table.column(column) for column in columns)
    nothing = {*MISSING, "-", "owl:Thing"}.difference(names)
    parents, labels, definitions, types = (
        ["" if cell in nothing else cell for cell in cells] for cells in details
    )
    if "" in details[0]:  # the file leaves its empty cells empty, so "NA" is a label
        labels = ["" if cell == "-" else cell for cell in details[1]]
    rows = zip(table.numbers, names, parents, labels, definitions, types, strict=True)
    ontology = from_scheme(rows, source=path, facets=facets)
    unread = (column for column in range(len(table.header)) if column not in columns)
    ontology.warnings += tuple(str(table.unread(column)) for column in unread)
    return ontology
