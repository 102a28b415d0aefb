"""Edits to an ontology file that leave its comments and layout alone.

Each edit is read back and compared with what it should mean before it is returned.
"""

from dileo_ontology.editing.adding import added, class_triples
from dileo_ontology.editing.merging import merged, merged_triples
from dileo_ontology.editing.renaming import renamed, sibling_iri
from dileo_ontology.editing.source import Source, UneditableError

__all__ = [
    "Source",
    "UneditableError",
    "added",
    "class_triples",
    "merged",
    "merged_triples",
    "renamed",
    "sibling_iri",
]
