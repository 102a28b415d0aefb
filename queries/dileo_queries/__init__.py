"""The shipped SPARQL queries, and the binding of parameters in any query.

A query opens with comment lines that say what it gives. A line `# $name kind = default: meaning`
declares a parameter, which the query uses as `$name`. With the line `# With inferred annotations.`
it sees each inferred class and link as if a coder had added it. A line `# Only papers that count.`
in a pattern drops the solutions so far whose `?paper` screening has left out.
"""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

_DECLARATION = re.compile(
    r"^#\s*\$(\w+)\s+(class|paper|run|number|text)\s*(?:=\s*(\S+?)\s*)?(?::\s+(.*))?$", re.MULTILINE
)
_STRINGS = "|".join(
    rf"{quote * 3}(?:[^\\]|\\.)*?{quote * 3}|{quote}(?:[^{quote}\\\n]|\\.)*{quote}"
    for quote in "\"'"
)
# Strings, IRIs and comments: the parts of SPARQL in which no other character means anything.
OPAQUE = rf'{_STRINGS}|<[^<>"{{}}\s$]*>|<\w+:[^<>"{{}}\s]*>|#[^\n\r]*'
_COUNTED = re.compile(r"^[ \t]*# Only papers that count\.[ \t]*(?=\r?$)", re.MULTILINE)
_TOKEN = re.compile(rf"{OPAQUE}|\$(\w+)", re.DOTALL)


@dataclass(frozen=True)
class Parameter:
    kind: str
    default: str | None
    meaning: str


@dataclass(frozen=True)
class Query:
    name: str
    summary: str
    text: str
    parameters: Mapping[str, Parameter]

    def variables(self) -> set[str]:
        """Every `$name` in the query."""
        return {token[1] for token in _TOKEN.finditer(self.text) if token[1]}

    def bind(self, terms: Mapping[str, str]) -> str:
        """The text with parameters replaced by terms in SPARQL syntax."""
        if not terms:
            return self.text
        return _TOKEN.sub(lambda token: terms.get(token[1], token[0]), self.text)


def counts_inferred(text: str) -> bool:
    return bool(re.search(r"^# With inferred annotations\.\s*$", text, re.MULTILINE))


def with_counting_rule(text: str, rule: Callable[[], str]) -> str:
    """Put a pattern that drops the papers that do not count wherever the query asks for it."""
    pattern = rule() if _COUNTED.search(text) else ""
    return _COUNTED.sub(lambda line: pattern + line[0], text) if pattern else text


def parse(name: str, text: str) -> Query:
    parameters = {
        match[1]: Parameter(match[2], match[3], match[4] or "")
        for match in _DECLARATION.finditer(text.replace("\r\n", "\n"))
    }
    first_line = text.partition("\n")[0]
    summary = first_line.lstrip("# ") if first_line.startswith("#") else ""
    return Query(name, summary, text, parameters)


@functools.cache
def shipped() -> dict[str, Query]:
    files = sorted(Path(__file__).parent.glob("*.rq"))
    return {file.stem: parse(file.stem, file.read_text(encoding="utf-8")) for file in files}
