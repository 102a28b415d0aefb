"""Cutting text into tokens and sentences. Every place is a range of characters."""

import re
from collections.abc import Iterator

from dileo_mining.text.language import Language

_LETTERS = r"[\w\u0300-\u036f\u00ad]+"
TOKEN = re.compile(
    rf"""
    [A-Za-z]++(?=[ ,;)])  # most tokens, matched quickly
    | (?:https?://|www\.)\S*[\w/]
    | \w[\w.+-]{{0,63}}+@[\w-]+(?:\.[\w-]+)+          # an e-mail address
    | \\[A-Za-z]+ | </?[a-z]{{1,6}}> | &[a-z]{{2,6}};   # markup that exports leave in abstracts
    | (?:[^\W\d_]\.)+[^\W\d_]\b                       # e.g, U.S
    | \w(?:{_LETTERS})?
      (?: [-\u2010'’&]{_LETTERS} | (?<=\d)[.,]\d\w* )*   # SARS-CoV-2, don't, 3.14
      (?: (?<=\b[A-Z])(?:\+\+|\#) | \.js\b | [:*]innen\b )?   # C++, Node.js, Leser:innen
    | \S
    """,
    re.VERBOSE,
)
_BLOCK = re.compile(r"\S(?:[^\n]|\n(?![^\S\n]*\n))*+")
_END = re.compile(r"(?<![.!?…])([.!?…]++)[\"'”“’»«)\]]*+(?=\s+[\"'„“‘«»(\[]*(\w))")
_LAST_WORD = re.compile(r"[\w.-]*$")
_ORDINALS_HAVE_A_STOP = ("cs", "de")


def token_spans(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Words, numbers and marks. A hyphenated word is one token."""
    return [
        found.span() for found in TOKEN.finditer(text, start, len(text) if end is None else end)
    ]


def sentence_spans(text: str, language: Language) -> list[tuple[int, int]]:
    """Sentences without the space around them. A blank line ends one; a line break does not."""
    return [span for block in _BLOCK.finditer(text) for span in _split(block, language)]


def _split(block: re.Match[str], language: Language) -> Iterator[tuple[int, int]]:
    text, start = block.string, block.start()
    for mark in _END.finditer(text, start, block.end()):
        if _ends_sentence(mark, start, language):
            yield start, mark.end()
            start = mark.end()
            while text[start].isspace():
                start += 1
    yield start, block.start() + len(block.group().rstrip())


def _ends_sentence(mark: re.Match[str], start: int, language: Language) -> bool:
    if mark.group(2).islower():
        return False
    if mark.group() != ".":
        return True
    before = mark.string[max(start, mark.start() - 12) : mark.start()]
    word = _LAST_WORD.findall(before)[0]
    if word.replace(".", "").isdigit():
        numbers_an_item = mark.start() - len(word) == start
        is_ordinal = len(word) <= 2 and language.code in _ORDINALS_HAVE_A_STOP
        return not (numbers_an_item or is_ordinal)
    is_initial = word.isalpha() and len(word) == 1 and (word.isupper() or mark.group(2).isdigit())
    is_dotted = "." in word and all(len(part) == 1 for part in word.split("."))
    return not (is_initial or is_dotted or language.fold(word) in language.abbreviations)
