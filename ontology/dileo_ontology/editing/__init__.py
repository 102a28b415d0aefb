"""Edits to an ontology file that leave its comments and layout alone.

Each edit is read back and compared with what it should mean before it is returned.
"""

from dileo_ontology.editing.adding import added, term_triples
from dileo_ontology.editing.merging import merged, merged_triples
from dileo_ontology.editing.renaming import renamed, sibling_iri
from dileo_ontology.editing.source import Source, UneditableError

__all__ = [
    "Source",
    "UneditableError",
    "added",
    "merged",
    "merged_triples",
    "renamed",
    "sibling_iri",
    "term_triples",
]
