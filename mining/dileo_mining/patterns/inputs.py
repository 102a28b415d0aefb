"""Checks on what callers pass, so that nothing but clean arrays reaches the kernels."""

import secrets
from collections.abc import Hashable, Iterable, Sized
from numbers import Integral
from typing import Any, get_args

import numpy as np

from dileo_mining.errors import MiningError
from dileo_mining.patterns.result import Binary, Floats, Integers

MAX_ROWS = 2**24  # single precision counts exactly up to here


def entries(X: Any) -> tuple[Integers, Integers, Floats, tuple[int, ...]]:
    """The rows, columns and values of a matrix's non-zero entries, row by row, and its shape."""
    X = _matrix(X)
    if isinstance(X, np.ndarray):
        places = np.flatnonzero(X != 0)
        (rows, columns), values = np.divmod(places, X.shape[1]), X.ravel()[places]
    else:
        rows, columns, values = (
            np.repeat(np.arange(X.shape[0]), np.diff(X.indptr)),
            X.indices,
            X.data,
        )
    values = values.astype(np.float64)
    _refuse(~(np.abs(values) < 1e100), rows, columns, values, "finite numbers below 1e100")
    return rows, columns.astype(np.int64), values, X.shape


def binary(X: Any) -> Binary:
    rows, columns, values, shape = entries(X)
    _refuse(values != 1, rows, columns, values, "only 0 and 1")
    dense = np.zeros(shape, np.uint8)
    dense[rows, columns] = 1
    return dense


def codes(labels: Iterable[Hashable]) -> Integers:
    """Number the labels in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)


def one_each(name: str, values: Sized | None, count: int, unit: str) -> None:
    if values is not None and len(values) != count:
        raise MiningError(f"{name} has {len(values)} entries, but the matrix has {count} {unit}.")


def pairs(name: str, values: Iterable[tuple[int, int]], columns: int) -> list[tuple[int, int]]:
    found = [(int(a), int(b)) for a, b in values]
    if not all(0 <= column < columns for pair in found for column in pair):
        raise MiningError(f"{name} names a column that the matrix does not have.")
    return found


def one_of(name: str, value: object, choices: Any) -> None:
    if value not in get_args(choices):
        raise MiningError(f"The {name} is {' or '.join(get_args(choices))}, not {value!r}.")


def positive(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise MiningError(f"{name} must be a whole number of 1 or more, not {value!r}.")
    return int(value)


def seed(value: Any) -> int:
    """A seed from any of the forms that scikit-learn's `random_state` takes."""
    if value is None:
        return secrets.randbits(32)
    if isinstance(value, np.random.RandomState | np.random.Generator):
        return int.from_bytes(value.bytes(4))
    if not isinstance(value, Integral):
        raise MiningError(f"The seed must be a whole number, not {value!r}.")
    return int(value)


def _matrix(X: Any) -> Any:
    sparse = hasattr(X, "tocsr")
    try:
        X = X.tocsr(copy=True) if sparse else np.asarray(X)
        X = X.astype(np.float64) if X.dtype.kind == "O" else X
    except (TypeError, ValueError) as error:
        raise MiningError(f"The matrix is not a table of numbers: {error}") from None
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise MiningError("The matrix must be a table of numbers, with a row for each paper.")
    if 0 in X.shape:
        raise MiningError(f"There is nothing to mine: {X.shape[0]} papers, {X.shape[1]} features.")
    if X.shape[0] > MAX_ROWS:
        raise MiningError(f"The matrix has {X.shape[0]:,} rows; the limit is {MAX_ROWS:,}.")
    if sparse:
        X.sum_duplicates()
        X.eliminate_zeros()
    return X


def _refuse(bad: Any, rows: Integers, columns: Integers, values: Floats, wanted: str) -> None:
    if bad.any():
        at = bad.argmax()
        raise MiningError(
            f"The matrix must hold {wanted}; row {rows[at]}, column {columns[at]} is {values[at]}."
        )
