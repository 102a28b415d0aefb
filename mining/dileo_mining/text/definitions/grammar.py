"""A language's rules, compiled from `grammars/`. `grammars/common.toml` explains the notation."""

import functools
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dileo_mining.text.definitions.symbols import Lexicon, Unit
from dileo_mining.text.language import language

GRAMMARS = Path(__file__).with_name("grammars")
_NAME = re.compile(r"[A-Z][A-Z_]*|[a-z]+|[<>]|\((?!\?)|\s+")
_PARTS_OF_SPEECH = "X ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB"
_FIRST_LETTER = 0x100  # each symbol becomes one letter from here on, so that `re` can match rows


class Rule(NamedTuple):
    name: str
    type: str
    pattern: re.Pattern[str]
    loose: bool


class Match(NamedTuple):
    """Places are indices of units."""

    rule: Rule
    start: int
    end: int
    term_start: int
    term_end: int


class Grammar:
    def __init__(self, code: str) -> None:
        common, own = _load("common"), _load(code)
        self.lexicon = Lexicon(language(code), common | own)
        english = _load("en")  # it uses every symbol
        symbols = [*_PARTS_OF_SPEECH.split(), *common["marks"], *english["words"]]
        symbols += english["verb_forms"]
        self._letters = {name: chr(_FIRST_LETTER + index) for index, name in enumerate(symbols)}
        self._phrases: dict[str, str] = common["phrases"]
        self._compiled: dict[str, re.Pattern[str]] = {}
        self.rules = [
            Rule(
                rule["name"],
                rule["type"],
                re.compile(self._expression(rule["pattern"])),
                rule.get("loose", False),
            )
            for rule in (*own.get("rules", ()), *common["rules"])
        ]

    def matches(self, units: Sequence[Unit]) -> list[Match]:
        """The first match of every rule, in the order of the rules."""
        row = self._row(units)
        found = ((rule, rule.pattern.search(row)) for rule in self.rules)
        return [Match(rule, *match.span(), *match.span("term")) for rule, match in found if match]

    def find(self, phrase: str, units: Sequence[Unit]) -> list[tuple[int, int]]:
        """Where one of the grammar's named phrases occurs."""
        if phrase not in self._compiled:
            self._compiled[phrase] = re.compile(self._expression(phrase))
        return [each.span() for each in self._compiled[phrase].finditer(self._row(units))]

    def _row(self, units: Sequence[Unit]) -> str:
        return "".join([self._letters.get(unit.symbol, self._letters["X"]) for unit in units])

    def _expression(self, pattern: str) -> str:
        return _NAME.sub(lambda name: self._translate(name[0]), pattern)

    def _translate(self, name: str) -> str:
        if name.isupper():
            return self._letters[name]
        if name.islower():
            return f"(?:{self._expression(self._phrases[name])})"
        return {"<": "(?P<term>", ">": ")", "(": "(?:"}.get(name, "")


@functools.cache
def grammar(code: str) -> Grammar:
    return Grammar(code)


@functools.cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((GRAMMARS / f"{name}.toml").read_text(encoding="utf-8"))
