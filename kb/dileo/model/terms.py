"""RDF terms as strings in N-Triples syntax.

One spelling serves in queries, files and results, and a million of them cost little. Text put into
a query through `iri` or `literal` cannot break out of its term.
"""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from dileo.model.errors import DileoError

Term = str
Triple = tuple[Term, Term, Term]
Quad = tuple[Term, Term, Term, Term]
DEFAULT: Term = ""  # the default graph
XSD = "http://www.w3.org/2001/XMLSchema#"

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_ESCAPED = re.compile(r"\\(.)")
_UNESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def iri(text: str) -> Term:
    if _NOT_IN_IRI.search(text):
        raise DileoError(f"{text!r} is not an IRI")
    return f"<{text}>"


def text(content: str, *, lang: str | None = None, datatype: str | None = None) -> Term:
    for character, escape in _ESCAPES.items():  # on long texts, far quicker than `translate`
        content = content.replace(character, escape)
    quoted = f'"{content}"'
    if lang:
        if not re.fullmatch(r"[A-Za-z]+(-[A-Za-z0-9]+)*", lang):
            raise DileoError(f"{lang!r} is not a language tag")
        return f"{quoted}@{lang.lower()}"
    return quoted if datatype in (None, XSD + "string") else f"{quoted}^^<{datatype}>"


def literal(content: str | int | float | bool | datetime) -> Term:
    if isinstance(content, str):
        return text(content)
    if isinstance(content, bool):
        return text(str(content).lower(), datatype=XSD + "boolean")
    if isinstance(content, int):
        return text(str(content), datatype=XSD + "integer")
    if isinstance(content, datetime):
        moment = content.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f").rstrip("0").rstrip(".")
        return text(f"{moment}Z", datatype=XSD + "dateTime")
    # Decimals, because some servers return only six digits of a double.
    return text(f"{content + 0.0:.15f}".rstrip("0").rstrip("."), datatype=XSD + "decimal")


def now() -> Term:
    return literal(datetime.now(UTC))


def value(term: Term) -> str:
    """The IRI without its brackets, or the literal's text. An unbound term gives ""."""
    if not term.startswith('"'):
        return term[1:-1]
    content = term[1 : term.rindex('"')]
    if "\\" not in content:
        return content
    return _ESCAPED.sub(lambda match: _UNESCAPES.get(match[1], match[1]), content)


def is_literal(term: Term) -> bool:
    return term.startswith('"')


def suffix(term: Term) -> str:
    """A literal's `@language` or `^^<datatype>`; "" for a plain string."""
    return term[term.rindex('"') + 1 :]


def in_graph(graph: Term, pattern: str) -> str:
    """A SPARQL pattern that looks in `graph`."""
    return f"GRAPH {graph} {{ {pattern} }}" if graph else pattern


def scan(predicate: Term, graph: Term = DEFAULT) -> str:
    """The query for the subject and object of every statement with `predicate`."""
    return f"SELECT ?s ?o {{ {in_graph(graph, f'?s {predicate} ?o')} }}"


def lines(statements: Iterable[tuple[Term, ...]]) -> str:
    """Triples as N-Triples, or quads as N-Quads."""
    return "".join([f"{' '.join(statement)} .\n" for statement in statements])
