"""Keeping users' SPARQL off the network, and within what the parser can take."""

import contextlib
import re
from collections.abc import Iterator

import pyoxigraph as ox

from dileo.core.store.syntax import keyword, masked
from dileo.model import limits
from dileo.model.errors import DileoError, LimitError

_NETWORK_WORDS = "service|load"


def check_query(text: str) -> None:
    """Raise SyntaxError for a query that would reach the network."""
    if _mentions_network(text):
        check_syntax(text)
    else:
        _check_size(text)


def check_syntax(text: str, forbidden: str = _NETWORK_WORDS) -> None:
    """Raise SyntaxError for a query that is malformed or has one of the forbidden keywords."""
    _check_size(text)
    ox.Store().query(_disarmed(text, forbidden))


def run_on_empty_store(update: str) -> ox.Store:
    """An empty store after an update. One that would reach the network raises SyntaxError."""
    _check_size(update)
    if _mentions_network(update):
        with contextlib.suppress(RuntimeError):  # it is well formed
            ox.Store().update(_disarmed(update, _NETWORK_WORDS))
    store = ox.Store()
    store.update(update)
    return store


def _mentions_network(text: str) -> bool:
    lower = text.lower()
    return "service" in lower or "load" in lower


def _disarmed(text: str, words: str) -> str:
    """The text with some |-separated words misspelt wherever they occur.

    In a name or a string that does no harm; as a keyword it is a syntax error. So the store's own
    parser tells which is which, and no tokenizer of ours can disagree with it.
    """
    return re.sub(f"(?i){words}", lambda word: word[0][:-1] + "qQ"[word[0][-1].isupper()], text)


def _check_size(text: str) -> None:
    if len(text) > limits.QUERY_CHARACTERS:
        raise LimitError(f"the query is over the limit of {limits.QUERY_CHARACTERS:,} characters")
    if sum(map(text.count, "{([")) <= limits.QUERY_NESTING:
        return
    depth = 0
    for bracket in re.findall(r"[][(){}]", masked(text)):
        depth += 1 if bracket in "{([" else -1
        if depth > limits.QUERY_NESTING:
            raise LimitError(f"the query is nested over the limit of {limits.QUERY_NESTING} levels")


@contextlib.contextmanager
def explained(text: str, kind: str) -> Iterator[None]:
    """Put the store's errors into words, for a query or update whose first line is our prologue."""
    try:
        yield
    except SyntaxError as error:
        raise DileoError(_explanation(error, text)) from None
    except (RuntimeError, ValueError) as error:
        raise DileoError(f"the {kind} failed: {error}") from None


def _explanation(error: SyntaxError, text: str) -> str:
    if word := keyword(text, _NETWORK_WORDS):
        return f"{word.upper()} is turned off, because it would reach the network"
    if "expected CONSTRUCT" in str(error) and keyword(text, "insert|delete"):
        return "this is an update and not a query; send it as an update to `dileo serve`"
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return str(error)
    cause = "a prefix is not defined" if "Prefix not found" in place[3] else place[3][:160]
    return f"syntax error at line {int(place[1]) - 1}, column {place[2]}: {cause}"
