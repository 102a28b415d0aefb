"""Tables as pandas data frames. pandas is an extra, which no command needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from dileo.model.errors import DileoError

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(
    columns: Sequence[str], rows: Iterable[Sequence[object]], index: str | None = None
) -> DataFrame:
    """Whole numbers stay whole where some are missing."""
    try:
        import pandas
    except ImportError:
        raise DileoError("data frames need pandas; install dileo with its `pandas` extra") from None
    frame = pandas.DataFrame(list(rows), columns=list(columns), dtype=object).convert_dtypes()
    return frame.set_index(index) if index else frame
