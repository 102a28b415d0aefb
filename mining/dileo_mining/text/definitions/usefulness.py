"""How likely a definition is to serve as a glossary entry: a real term, explained on its own.

The filter knows only whether a sentence is worded as a definition. In a paper most such sentences
explain a symbol or a chart, or just say more about their subject.
"""

import functools
import math
import re
from collections.abc import Iterator
from pathlib import Path

from dileo_mining.text.definitions.candidates import Candidate
from dileo_mining.text.definitions.filter import BIAS, is_explicit, read_weights
from dileo_mining.text.definitions.layout import Setting
from dileo_mining.text.definitions.usage import Usage
from dileo_mining.text.frequencies import RARE, zipf_frequencies

SHIPPED = Path(__file__).with_name("usefulness.tsv")
# A comparison with a number, as in "≥ 140 mmHg", is how a criterion is defined.
_FORMULA = re.compile(r"[=|{}←-⇿]|[<>∀-⋿](?!\s?\d)|(?<![\w-])[α-ωΑ-Ω](?![\w-])")
_WORD = re.compile(r"[^\W\d_]{3}|[A-ZА-Я]\w*[A-ZА-Я]")
_LONGEST_SENTENCE = 450  # characters
_DEFINING = re.compile("defin|дефин")  # a root that the eight languages share
# Log-odds set by judgement: the labelled papers are plain text, and hardly any is clinical.
_NOTATION, _SET_APART, _CRITERION = -3.0, 4.0, 2.5
_PAPER_WORDS = 3000  # in a shorter text, how often a term is used says less
_NOMINAL = {"NOUN", "PROPN", "X", "ADJ", "KIND"}
_FINITE = {"IS", "WAS", "MODAL"}


def usefulness(candidate: Candidate, score: float, usage: Usage, setting: Setting) -> float:
    """From 0 to 1. `score` is the filter's."""
    weights = _shipped()
    odds = sum(weights.get(name, 0) * x for name, x in evidence(candidate, score, usage).items())
    odds += _NOTATION * _is_notation(candidate, usage.text)
    odds += _SET_APART * _is_set_apart(candidate, setting)
    odds += _CRITERION * _is_criterion(candidate)
    return (1 + math.tanh(odds / 2)) / 2


def _is_notation(candidate: Candidate, text: str) -> bool:
    sentence = text[candidate.start : candidate.end]
    is_symbol = not _WORD.search(candidate.term) or bool(_FORMULA.search(candidate.term))
    return is_symbol or len(_FORMULA.findall(sentence)) > 1 or len(sentence) > _LONGEST_SENTENCE


def _is_criterion(candidate: Candidate) -> bool:
    """A study's own criterion is told in the past: "Anaemia was defined as ..."."""
    match = candidate.matches[0]
    units = candidate.units[match.start : match.end]
    is_past = any(unit.symbol == "WAS" or unit.cue == "we defined" for unit in units)
    return is_past and any(_DEFINING.search(unit.cue) for unit in units)


def _is_set_apart(candidate: Candidate, setting: Setting) -> bool:
    """An emphasised headword or a table's cell, whose gloss is no clause of its own."""
    headword = candidate.units[0].start
    is_marked = setting.at("emphasis", headword) or setting.at("cell", headword)
    if candidate.type != "layout_def" or not is_marked or setting.at("heading", headword):
        return False
    symbols = [unit.symbol for unit in candidate.units]
    clauses = sum(symbol in ("WHICH", "WHERE", "WHEN") for symbol in symbols)
    return "WE" not in symbols and clauses >= sum(symbol in _FINITE for symbol in symbols)


def evidence(candidate: Candidate, score: float, usage: Usage) -> dict[str, float]:
    """Nothing here names a language or a word."""
    match = candidate.matches[0]
    zipf = zipf_frequencies(candidate.lang)
    words = candidate.term.split()
    rarest = min(zipf.get(word.casefold(), RARE) for word in words)
    length = min(1, usage.words / _PAPER_WORDS) * (not candidate.marked)
    others = (*candidate.units[: match.term_start], *candidate.units[match.term_end :])
    informative = sum(unit.symbol in _NOMINAL and unit.text[1:].islower() for unit in others)
    uses = usage.count(candidate.term)
    return {
        BIAS: 1,
        "filter": math.log(score / (1.02 - score)),
        "rarest word": rarest - 4,
        "commonness of a lone word": max(0, rarest - 3.5) * (len(words) == 1),
        "uses": length * (math.log1p(min(uses, 30)) - 1.5),
        "used once": length * (uses <= 1),
        "share of uses before": length * min(1, candidate.mentions / (uses + 1)),
        "depth": length * (candidate.start / len(usage.text) - 0.5),
        "informative words": math.log1p(min(12, informative)) - 2,
        f"rule {match.rule.name}": 1,
        **dict.fromkeys((*_term(candidate), *_sentence(candidate, usage.text)), 1),
    }


def _term(candidate: Candidate) -> Iterator[str]:
    match, words = candidate.matches[0], candidate.term.split()
    symbols = [unit.symbol for unit in candidate.units]
    term = symbols[match.term_start : match.term_end]
    before = symbols[match.term_start - 1] if match.term_start else "^"
    yield f"{min(4, len(words))} words"
    yield f"before term {'a noun' if before in _NOMINAL else before}"
    if "OF" in symbols[: match.term_start][-2:]:
        yield "term is part of a phrase"
    if term[0] not in _NOMINAL:
        yield "term opens oddly"
    if term[-1] not in _NOMINAL - {"ADJ"}:
        yield "term ends oddly"
    if {"PAPER", "JUDGES", "NUM", "TERM", "TIME"} & {*term}:
        yield "term has a vague word"
    if {"A", "THE", "CCONJ", "ADP", "OF"} & {*term}:
        yield "term has a function word"
    if any(len(word) <= 2 and not (word.isupper() and len(word) == 2) for word in words[-1:]):
        yield "term ends in a variable"
    if any(word[1:] != word[1:].lower() for word in words):
        yield "acronym" if len(words) == 1 else "term has an acronym"
    if symbols[match.term_end : match.term_end + 3 : 2] == ["OPEN", "CLOSE"]:
        yield "abbreviated"
    if symbols[match.term_end : match.term_end + 1] in (["NOUN"], ["PROPN"]):
        yield "noun after term"
    if candidate.term.lower() in " ".join(u.text for u in candidate.units[match.end :]).lower():
        yield "circular"


def _sentence(candidate: Candidate, text: str) -> Iterator[str]:
    match, units = candidate.matches[0], candidate.units
    symbols = [unit.symbol for unit in units]
    lead, rest = symbols[: match.term_start], symbols[max(match.term_end, match.end - 1) :]
    if is_explicit(candidate):
        yield "explicit"
    if len(units) < 11:
        yield "short"
    if len(units) > 40:
        yield "long"
    if not text[candidate.start : candidate.end].rstrip("\"'”“»)").endswith("."):
        yield "unfinished"
    if match.rule.type == "is_def":
        yield f"predicate opens with {rest[0] if rest[0] in ('A', 'THE', 'ONE') else 'no article'}"
    if "WHEN" in rest[:4]:  # "a game is fair if" defines "fair"
        yield "defines a quality"
    if is_explicit(candidate) and match.term_start > match.start:
        said = sum(symbol in _NOMINAL for symbol in (*lead, *symbols[match.term_end :]))
        yield "names something briefly described" if said < 3 else "names something described"
    if "THIS" in lead:
        yield "points back"
    if "THIS" in lead and len(units) < 16:
        yield "only points back"
    if match.term_start <= 1:
        yield "term comes first"
    yield from (f"has {name}" for name in {"PAPER", "NUM", "WE", "CONNECTS", "COLON"} & {*symbols})
    yield from (f"lead has {name}" for name in {"WE", "JUDGES", "IS", "VERB"} & {*lead})
    yield from (f"rest has {name}" for name in {"WHICH", "WHERE", "THIS", "NOT"} & {*rest})
    yield from (f"rest soon has {name}" for name in {"KIND", "JUDGES", "OF", "A"} & {*rest[:5]})
    if any(len(u.text) <= 2 and u.symbol in _NOMINAL and not u.text[1:].isupper() for u in units):
        yield "has a variable"


@functools.cache
def _shipped() -> dict[str, float]:
    return read_weights(SHIPPED)
