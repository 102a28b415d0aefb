"""Values that Virtuoso would lose or spoil, and queries that it may answer wrongly."""

import math
import re

from dileo.core.store import syntax
from dileo.model import terms
from dileo.model.terms import XSD, Quad, Term
from dileo.model.vocabulary import OURS, RDF

_VERBATIM = f"^^{OURS}verbatim:"
# A NaN disorders its index, so that other statements can no longer be deleted. An XML literal
# cannot be deleted itself, and a duration is refused.
_UNSAFE = re.compile(
    rf'"NaN"\^\^<{XSD}(double|float)>|".*"\^\^({RDF.XMLLiteral}|<{XSD}duration>)', re.DOTALL
)
_SMALL_INTEGER = re.compile(rf'"\d{{1,9}}"\^\^<{XSD}integer>')
ROUNDED = (f"^^<{XSD}double>", f"^^<{XSD}float>")
# It errs towards a match, which costs only time.
_REPEATED_PATH = re.compile(r"(?:>|:[\w.%-]*|(?<![\w?$])a)[\s)]*(?:[*+]|\?(?!\w))")
_TYPED_STRING = re.compile(rf"\^\^\s*(?:[\w.-]*:string\b|<{XSD}string>)")
_SHIPPED_PATH = re.compile(
    r"\{ \?class rdfs:subClassOf\* <_*> \} LIMIT \d+ \}\s+\?annotation a \?class \."
)


def may_err(query: str) -> bool:
    """By its plan, it drops rows or makes them up where it joins a path with `*`, `+` or `?`.

    The shipped queries' form is safe in a plain join, since a LIMIT has it worked out by itself.
    It also takes "a"^^xsd:string to differ from "a".
    """
    mask = syntax.masked(query)
    if not syntax.keyword(query, "minus|exists|graph"):
        mask = _SHIPPED_PATH.sub("", mask)
    return bool(_REPEATED_PATH.search(mask) or _TYPED_STRING.search(query))


def disguised(term: Term) -> Term:
    """An unsafe literal gets a datatype that Virtuoso does not know."""
    return _VERBATIM.join(term.rsplit("^^<", 1)) if _UNSAFE.fullmatch(term) else term


def loads_faithfully(quad: Quad) -> bool:
    """Its Turtle loader stores some other values in a form that SPARQL cannot delete."""
    term = quad[2]
    plain = term[-1] == '"' and term.isprintable() and "\\" not in term
    return plain or term[0] == "<" or bool(_SMALL_INTEGER.fullmatch(term))


def undisguised(term: Term) -> Term:
    text, quote, suffix = term.rpartition('"')
    return text + quote + suffix.replace(_VERBATIM, "^^<")


def digit_columns(variable: str, place: int) -> str:
    """It gives six digits of a double, and sixteen in its STR. The rest is in the difference."""
    number = f"isNumeric({variable})"
    return (
        f"(IF({number}, STR({variable}), '') AS ?dileo_text{place}) "
        f"(IF({number}, {variable} - <{XSD}double>(STR({variable})), 0) AS ?dileo_rest{place})"
    )


def exact(term: Term, text: Term, rest: Term) -> Term:
    """A term with the digits of its `digit_columns`."""
    if not term.endswith(ROUNDED) or not math.isfinite(float(terms.value(term))):
        return term
    return f'"{float(terms.value(text)) + float(terms.value(rest) or 0)!r}"{terms.suffix(term)}'
