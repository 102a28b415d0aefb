"""Finding the parts of a SPARQL text. The store's own parser says whether it is well formed."""

import re
from collections.abc import Sequence

import pyoxigraph as ox

from dileo.model import nodes
from dileo.model.terms import Term
from dileo_queries import OPAQUE

# Patterns for masked text.
NAME = r"(?:<_*>|[\w.-]*:(?:[\w:%-]|\.+(?=[\w:%-]))*)"  # an IRI, or a prefixed name
_DECLARATION = re.compile(r"(?i)\s*((?:prefix\s*([^\s:]*:)|base)\s*<_*>|version\s*[\"']_*[\"'])")
_OPAQUE = re.compile(rf"(?=[\"'<#\\])(?:{OPAQUE}|\\.)", re.DOTALL)


def masked(text: str) -> str:
    """The text with its strings, IRIs and comments blanked out, and everything in its place."""
    return _OPAQUE.sub(_blanked, text)


def _blanked(match: re.Match[str]) -> str:
    part = match[0]
    if part[0] in "#\\":
        return (" " if part[0] == "#" else "_") * len(part)
    return f"{part[0]}{'_' * (len(part) - 2)}{part[-1]}"


def outline(text: str) -> str:
    """The masked text, with spaces for all that is inside braces."""
    mask, parts, depth, done = masked(text), [], 0, 0
    for brace in re.finditer(r"[{}]", mask):
        depth += 1 if brace[0] == "{" else -1
        if (brace[0], depth) == ("{", 1):
            parts.append(mask[done : brace.end()])
            done = brace.end()
        elif (brace[0], depth) == ("}", 0):
            parts.append(" " * (brace.start() - done))
            done = brace.start()
    return "".join(parts) + mask[done:]


def split(text: str) -> tuple[list[str], str]:
    """The declarations, such as PREFIX, and the rest.

    Of a prefix that is declared twice, which some servers refuse, the last declaration is kept.
    """
    mask, declarations, end = masked(text), {}, 0
    while match := _DECLARATION.match(mask, end):
        end = match.end()
        declarations[match[2] or end] = text[match.start(1) : end]
    return list(declarations.values()), text[end:]


def words(alternatives: str) -> re.Pattern[str]:
    """A pattern for |-separated keywords, which matches no part of a name."""
    return re.compile(rf"(?i)(?<![\w?$:-])(?:{alternatives})(?![\w:-])")


def keyword(text: str, alternatives: str) -> str | None:
    """The first of some keywords that stands outside strings, IRIs and comments."""
    found = words(alternatives).search(masked(text))
    return found[0] if found else None


def is_random(text: str) -> bool:
    """Whether running it again gives other values."""
    return bool(keyword(text, "uuid|struuid|rand|bnode"))


def resolved(prologue: str, names: Sequence[str]) -> list[Term]:
    """Prefixed names and relative IRIs in full."""
    rows = " ".join(f"({place} {name})" for place, name in enumerate(names))
    found = ox.Store().query(
        f"{prologue} SELECT ?i ?n {{ VALUES (?i ?n) {{ {rows} }} }} ORDER BY ?i"
    )
    assert isinstance(found, ox.QuerySolutions)
    return [nodes.term(solution["n"]) for solution in found]
