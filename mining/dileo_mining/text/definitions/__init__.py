"""Definitions in eight languages.

sentence -> symbols -> grammar (with layout) -> candidates -> features -> filter -> extraction
definitions -> usefulness -> glossary <- abbreviations
"""

from dileo_mining.text.definitions.extraction import (
    TYPES,
    Definition,
    find_all_definitions,
    find_definitions,
)
from dileo_mining.text.definitions.glossary import find_all_entries, find_entries

__all__ = [
    "TYPES",
    "Definition",
    "find_all_definitions",
    "find_all_entries",
    "find_definitions",
    "find_entries",
]
