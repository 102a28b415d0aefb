"""Whether a literal lies in a data range, for the common datatypes. None leaves it to HermiT."""

import operator
import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from dileo_ontology.reasoning.expressions import THING, Concept
from dileo_ontology.vocabulary import RDFS, XSD

# The store keeps all of these as xsd:integer, so their bounds are what is left to check.
INTEGER_BOUNDS: dict[str, tuple[int | None, int | None]] = {
    XSD + "nonNegativeInteger": (0, None),
    XSD + "positiveInteger": (1, None),
    XSD + "nonPositiveInteger": (None, 0),
    XSD + "negativeInteger": (None, -1),
}
for _name, _bits in (("byte", 8), ("short", 16), ("int", 32), ("long", 64)):
    INTEGER_BOUNDS[XSD + _name] = (-(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1)
    INTEGER_BOUNDS[f"{XSD}unsigned{_name.title()}"] = (0, 2**_bits - 1)

_INTEGERS = {XSD + "integer": (None, None), **INTEGER_BOUNDS}
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
_DOUBLE = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_COMPARISONS = {
    f"<{XSD}minInclusive>": operator.ge,
    f"<{XSD}minExclusive>": operator.gt,
    f"<{XSD}maxInclusive>": operator.le,
    f"<{XSD}maxExclusive>": operator.lt,
}


def contains(data_range: Concept, literal: str) -> bool | None:
    if isinstance(data_range, str):
        return True if data_range == THING else None
    if data_range.operator == "data":
        return _in_datatype(literal, *map(str, data_range.parts))
    if data_range.operator == "one":
        verdicts = [_equal(literal, str(member)) for member in data_range.parts]
    else:
        verdicts = [contains(part, literal) for part in data_range.parts]
    if None in verdicts:
        return None
    if data_range.operator == "not":
        return not verdicts[0]
    return all(verdicts) if data_range.operator == "and" else any(verdicts)


def _split(literal: str) -> tuple[str, str]:
    text, _, suffix = literal[1:].rpartition('"')
    return text, suffix[3:-1] if suffix.startswith("^") else suffix or XSD + "string"


def _value(literal: str) -> Decimal | tuple[str, str] | None:
    """Two literals that have a value here mean the same exactly if their values are equal."""
    text, datatype = _split(literal)
    if datatype in _INTEGERS or datatype == XSD + "decimal":
        return Decimal(text) if _NUMBER.fullmatch(text) else None
    plain = datatype == XSD + "string" and "\\" not in text
    return (text, datatype) if plain or (datatype, text) in _BOOLEANS else None


_BOOLEANS = {(XSD + "boolean", "true"), (XSD + "boolean", "false")}


def _equal(literal: str, other: str) -> bool | None:
    values = _value(literal), _value(other)
    return literal == other or (None if None in values else values[0] == values[1])


def _in_datatype(literal: str, term: str, *facets: str) -> bool | None:
    datatype, value = term[1:-1], _value(literal)
    if not facets and datatype in (RDFS + "Literal", _split(literal)[1]):
        return True
    if datatype == XSD + "double":
        return _within(_double(literal), facets, _double)
    numeric = datatype in _INTEGERS or datatype == XSD + "decimal"
    if value is None or not numeric:
        return None
    if not isinstance(value, Decimal):
        return False
    low, high = _INTEGERS.get(datatype, (None, None))
    verdicts = [low is None or value >= low, high is None or value <= high]
    verdicts.append(datatype not in _INTEGERS or value == int(value))
    return all(verdicts) and _within(value, facets, _value)


def _double(literal: str) -> Decimal | None:
    """Rounded as a double is. Its two zeros are left to HermiT."""
    text, datatype = _split(literal)
    value = float(text) if datatype == XSD + "double" and _DOUBLE.fullmatch(text) else None
    return None if value is None or (not value and text.startswith("-")) else Decimal(value)


def _within(
    value: Decimal | None, facets: Sequence[str], read: Callable[[str], object]
) -> bool | None:
    verdicts = []
    for facet, bound in zip(facets[::2], map(read, facets[1::2]), strict=True):
        if value is None or facet not in _COMPARISONS or not isinstance(bound, Decimal):
            return None
        verdicts.append(_COMPARISONS[facet](value, bound))
    return None if value is None else all(verdicts)
