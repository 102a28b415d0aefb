"""Keeping users' SPARQL off the network, and within what the parser can take."""

import re
from collections.abc import Iterator

import pyoxigraph as ox

from dileo import limits
from dileo.errors import LimitError
from dileo_queries import OPAQUE

_NETWORK_WORDS = re.compile(r"(?i)service|load")
_PROLOGUE = re.compile(r"(?i)(?:\s*(?:#[^\n]*|(?:prefix\s*[^\s:]*:|base)\s*<[^>]*>))*\s*")
_TOKEN = re.compile(rf"{OPAQUE}|(?:\\.|[^{{}}()\[\];\"'<#\\])+|.", re.DOTALL)


def tokens(text: str) -> Iterator[str]:
    """Strings, IRIs, comments, brackets, semicolons, and the runs of text between them."""
    return (match[0] for match in _TOKEN.finditer(text))


def split(query: str) -> tuple[str, str]:
    """A query's prologue, and the rest."""
    end = match.end() if (match := _PROLOGUE.match(query)) else 0
    return query[:end], query[end:]


def keyword(text: str, words: str) -> str | None:
    """The first of some |-separated words that stands outside strings, IRIs and comments."""
    code = " ".join(token for token in tokens(text) if token[0] not in "\"'<#")
    found = re.search(rf"(?i)(?<![\w?$:-])({words})(?![\w:-])", code)
    return found[0] if found else None


def check_query(text: str) -> None:
    """Raise SyntaxError for a query that would reach the network."""
    if _NETWORK_WORDS.search(text):
        check_syntax(text)
    else:
        _check_size(text)


def check_syntax(text: str) -> None:
    """Raise SyntaxError for a query that is malformed or would reach the network."""
    _check_size(text)
    ox.Store().query(_disarmed(text))


def check_update(text: str) -> None:
    """Raise SyntaxError for an update that is malformed or would reach the network."""
    _check_size(text)
    try:
        ox.Store().update(_disarmed(text))
    except RuntimeError:  # it is well formed, and names a graph that an empty store lacks
        return


def _disarmed(text: str) -> str:
    """The text with SERVICE and LOAD misspelt wherever they occur.

    In a name or a string that does no harm; as a keyword it is a syntax error. So the store's own
    parser tells which is which, and no tokenizer of ours can disagree with it.
    """
    return _NETWORK_WORDS.sub(lambda word: word[0][:-1] + "qQ"[word[0][-1].isupper()], text)


def _check_size(text: str) -> None:
    if len(text) > limits.QUERY_CHARACTERS:
        raise LimitError(f"the query is over the limit of {limits.QUERY_CHARACTERS:,} characters")
    depth = 0
    for token in tokens(text):
        depth += (token in ("{", "(", "[")) - (token in ("}", ")", "]"))
        if depth > limits.QUERY_NESTING:
            raise LimitError(f"the query is nested over the limit of {limits.QUERY_NESTING} levels")


def explain(error: SyntaxError, text: str) -> str:
    """The error in a request whose first line is our prologue."""
    if word := keyword(text, "service|load"):
        return f"{word.upper()} is turned off, because it would reach the network"
    if "expected CONSTRUCT" in str(error) and keyword(text, "insert|delete"):
        return "this is an update and not a query; send it as an update to `dileo serve`"
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return str(error)
    cause = "a prefix is not defined" if "Prefix not found" in place[3] else place[3][:160]
    return f"syntax error at line {int(place[1]) - 1}, column {place[2]}: {cause}"
