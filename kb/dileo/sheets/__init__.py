"""Coding sheets as researchers keep them.

table ─ proposal ─▶ mapping ─ codes ─▶ values ─ matching or inference ─▶ annotations
"""

from dileo.sheets.keeping import accept_fixes, keep_mapping
from dileo.sheets.kinds import read_records
from dileo.sheets.mapping import Mapping
from dileo.sheets.reading import Sheet, read_sheet

__all__ = [
    "Mapping",
    "Sheet",
    "accept_fixes",
    "keep_mapping",
    "read_records",
    "read_sheet",
]
