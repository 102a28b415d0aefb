"""What makes the Python API at home in a notebook. pandas is an extra that no command needs."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from dileo.model.errors import DileoError

if TYPE_CHECKING:
    from pandas import DataFrame

T = TypeVar("T")
_SHOWN = 40  # characters of a field


class Listing(ABC, Generic[T]):
    """A part that holds things, and so iterates and has a length."""

    @abstractmethod
    def __iter__(self) -> Iterator[T]: ...

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,}>"


def short_repr(record: Any) -> str:
    """A `__repr__` for a dataclass, which gives only the size of a long field."""

    def shown(value: object) -> str:
        if len(text := repr(value)) <= _SHOWN:
            return text
        if isinstance(value, str):
            return repr(f"{value[:_SHOWN]}…")
        return f"<{len(value):,}>" if isinstance(value, Collection) else "…"

    names = (field.name for field in dataclasses.fields(record) if field.repr)
    fields = ", ".join(f"{name}={shown(getattr(record, name))}" for name in names)
    return f"{type(record).__name__}({fields})"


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
