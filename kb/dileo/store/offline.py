"""Keeping users' SPARQL off the network, and within what the parser can take."""

import re

import pyoxigraph as ox

from dileo import limits
from dileo.errors import LimitError

_NETWORK_WORDS = re.compile(r"(?i)(servic)e|(loa)d")


def disarmed(text: str) -> str:
    """The text with SERVICE and LOAD misspelt wherever they occur.

    In a name or a string that does no harm; as a keyword it is a syntax error. So the store's own
    parser tells which is which, and no tokenizer of ours can disagree with it.
    """
    return _NETWORK_WORDS.sub(
        lambda match: f"{match[1] or match[2]}{'qQ'[match[0][-1].isupper()]}", text
    )


def check_query(text: str) -> None:
    """Raise SyntaxError for a query that would reach the network."""
    check_size(text)
    if _NETWORK_WORDS.search(text):
        ox.Store().query(disarmed(text))


def check_size(text: str) -> None:
    if len(text) > limits.QUERY_CHARACTERS:
        raise LimitError(f"the query is over the limit of {limits.QUERY_CHARACTERS:,} characters")


def explain(error: SyntaxError, text: str) -> str:
    """The error in a query whose first line is our prologue."""
    if word := re.search(r"(?i)(?<![\w?$:/#\"'-])(service|load)\s*(silent\s*)?[<?$]", text):
        return f"{word[1].upper()} is turned off, because it would reach the network"
    if re.search(r"(?i)\b(insert|delete)\s*(data|where)?\s*{", text) and "CONSTRUCT" in str(error):
        return "this is an update and not a query; send it as an update to `dileo serve`"
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return str(error)
    cause = "a prefix is not defined" if "Prefix not found" in place[3] else place[3][:160]
    return f"syntax error at line {int(place[1]) - 1}, column {place[2]}: {cause}"
