"""Definitions in eight languages.

sentence -> symbols -> grammar (with layout) -> candidates -> features -> filter -> extraction
"""

from dileo_mining.text.definitions.extraction import (
    TYPES,
    Definition,
    find_all_definitions,
    find_definitions,
)

__all__ = ["TYPES", "Definition", "find_all_definitions", "find_definitions"]
