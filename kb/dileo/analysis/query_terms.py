"""Reading a query's text: which terms it can see, and its tests for blank nodes."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from dileo.core.store import syntax
from dileo.model.terms import Term
from dileo.model.vocabulary import BLANKS, TYPE

_TOKEN = re.compile(rf"[?$]\w+|{syntax.NAME}|\w+|\S")
_PREFIX = re.compile(r"(?i)\bprefix\s*([^\s:]*):\s*(<_*>)")
# These err towards a match, which costs only time.
_VARIABLE_PREDICATE = re.compile(
    r"""[^\s{}.(]\s*[?$]\w+\b\s*(?:[?$<"'\[(+\-\d]|\.\d|[\w.-]*:|true|false)""", re.IGNORECASE
)
_PROJECTION = re.compile(r"(?i)(?<![\w:?$-])(?:select|group\s+by|order\s+by)\s[^{}]*")
_SEES_ANYTHING = re.compile(r"(?i)\b(?:describe|base)\b|!\s*(?:[(^<]|a\b|[\w.-]*:)|\\")
_NODE_TEST = re.compile(r"(?i)(?<![\w:?$-])is(iri|uri|blank)\s*\(")


class Visible(NamedTuple):
    """What a query may match. Inferences that it cannot match need not be written out."""

    terms: frozenset[Term]
    any_class: bool
    any_property: bool


def visible(text: str) -> Visible:
    """`text` declares its prefixes."""
    mask = syntax.masked(text)
    patterns = _PROJECTION.sub("", mask)
    anything = bool(_SEES_ANYTHING.search(mask) or _VARIABLE_PREDICATE.search(patterns))
    prefixes = {m[1]: text[m.start(2) + 1 : m.end(2) - 1] for m in _PREFIX.finditer(mask)}
    tokens = [_expanded(text[m.start() : m.end()], prefixes) for m in _TOKEN.finditer(mask)]
    around = zip(["", *tokens], tokens, [*tokens[1:], ""], [*tokens[2:], "", ""], strict=False)
    any_class = anything or any(
        token == TYPE and (before == "^" or not kind.startswith("<") or after == ",")
        for before, token, kind, after in around
    )
    return Visible(
        frozenset(token for token in tokens if token.startswith("<")), any_class, anything
    )


def _expanded(token: str, prefixes: Mapping[str, str]) -> str:
    prefix, colon, local = token.partition(":")
    if colon and prefix in prefixes:
        return "<" + prefixes[prefix] + local.replace("\\", "") + ">"
    return TYPE if token == "a" else token


def with_blank_node_tests(text: str) -> str:
    """The store gives blank nodes IRIs, which `isIRI` and `isBlank` must still tell apart."""
    if not _NODE_TEST.search(text):
        return text
    mask, parts, done = syntax.masked(text), list[str](), 0
    for call in _NODE_TEST.finditer(mask):
        if argument := re.compile(r"\s*([?$]\w+)\s*\)").match(mask, call.end()):
            node = argument[1]
            stand_in = f'isIRI({node}) && STRSTARTS(STR({node}), "{BLANKS[1:]}")'
            test = f"(isIRI({node}) && !({stand_in}))"
            if call[1].lower() == "blank":
                test = f"(isBlank({node}) || {stand_in})"
            parts += text[done : call.start()], test
            done = argument.end()
    return "".join(parts) + text[done:]
