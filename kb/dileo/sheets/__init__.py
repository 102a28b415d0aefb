"""Coding sheets as researchers keep them.

table ─ proposal ─▶ mapping ─ row_reader ─▶ codes ─ ontology_matching or _inference ─▶ records
"""

from dileo.sheets.dispatch import read_records
from dileo.sheets.mapping import Mapping
from dileo.sheets.reading import Sheet, read_sheet
from dileo.sheets.saved_mapping import accept_fixes, keep_mapping

__all__ = [
    "Mapping",
    "Sheet",
    "accept_fixes",
    "keep_mapping",
    "read_records",
    "read_sheet",
]
