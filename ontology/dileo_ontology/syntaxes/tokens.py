"""Just enough of the text syntaxes to tell names and brackets from comments and strings."""

import re

from dileo_ontology import limits
from dileo_ontology.errors import OntologyError

_COMMENT = r"#[^\r\n]*"
_STRING = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|\Z)'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)"
    r'|"(?:[^"\\]++|\\.)*+"?'
    r"|'(?:[^'\\\r\n]++|\\.)*+'?"
)
_IRI = r"<[^<>\s]*+>"
_NAME_PART = r"""(?:[^\s#"'<>()\[\]{},;.^=\\]++|\\.)"""
_NAME = rf"{_NAME_PART}(?:\.*+{_NAME_PART})*+"

TOKEN = re.compile(
    rf"(?P<comment>{_COMMENT})|(?P<string>{_STRING})|(?P<iri>{_IRI})|(?P<name>{_NAME})|<<|>>|\S",
    re.DOTALL,
)
_NO_STRUCTURE = re.compile(rf"{_COMMENT}|{_STRING}|(?<!<){_IRI}|\\.", re.DOTALL)
OPENING = frozenset(("(", "[", "{", "<<"))
CLOSING = frozenset((")", "]", "}", ">>"))
_BRACKETS = r"[()\[\]{}]|<<|>>"
_NESTING_WORDS = ("some", "only", "not", "min", "max", "exactly", "inverse")
_MANCHESTER = rf"{_BRACKETS}|,|:(?=\s)|\b(?:and|or|{'|'.join(_NESTING_WORDS)})\b"


def check_nesting(text: str, *, manchester: bool = False) -> None:
    """The native parsers recurse, and would take the process down with them."""
    depth, outer = 0, [0]
    for token in re.findall(_MANCHESTER if manchester else _BRACKETS, _NO_STRUCTURE.sub(" ", text)):
        if token in OPENING:
            depth += 1
            outer.append(depth)
        elif token in CLOSING:
            depth = outer.pop() - 1 if len(outer) > 1 else 0
        else:
            depth = depth + 1 if token in _NESTING_WORDS else outer[-1]
        if depth > limits.NESTING:
            raise OntologyError(f"expressions are nested more than {limits.NESTING} deep")
