"""What the filter knows of a candidate: its symbols, cues, word shapes and most common words.

Symbols and shapes are the same in every language, so what is learnt in one carries over to the
others. Words are known only by a hash.
"""

import zlib
from collections.abc import Iterator
from itertools import pairwise

from dileo_mining.text.definitions.candidates import Candidate
from dileo_mining.text.definitions.grammar import Match
from dileo_mining.text.definitions.symbols import Unit
from dileo_mining.text.frequencies import RARE, zipf_frequencies

_FINITE = ("IS", "WAS", "VERB", "PAST", "MODAL", "AUX", "DESCRIBES", "MEANS", "WE")
_COMMON = 4.5  # on the Zipf scale: about the 3,000 commonest words


def features(candidate: Candidate) -> set[str]:
    symbols = [unit.symbol for unit in candidate.units]
    row = ["^", *symbols, "$"]
    best = candidate.matches[0]
    traits = [*_surroundings(best, symbols), *(f"rest has {s}" for s in symbols[best.end + 3 :])]
    return {
        f"first rule {best.rule.name}",
        f"length {len(symbols).bit_length()}",
        f"names {min(3, symbols.count('PROPN'))}",
        f"numbers {min(3, symbols.count('NUM'))}",
        f"rules {min(4, len(candidate.matches))}",
        f"first verb {next((symbol for symbol in symbols if symbol in _FINITE), 'none')}",
        *(f"lead has {symbol}" for symbol in symbols[: best.term_start]),
        *(f"has {symbol}" for symbol in symbols),
        *(f"has {a} {b}" for a, b in pairwise(row)),
        *(f"has {a} {b} {c}" for a, b, c in zip(row, row[1:], row[2:], strict=False)),
        *(f"cue {candidate.lang} {unit.cue}" for unit in candidate.units if unit.cue),
        *(f"rule {match.rule.name}" for match in candidate.matches),
        *traits,
        *(f"{best.rule.name}: {trait}" for trait in traits),
        *(
            f"{match.rule.type}: {trait}"
            for match in candidate.matches
            for trait in _surroundings(match, symbols)
        ),
        *_termhood(candidate),
        *_wording(candidate),
        *_shapes(candidate),
    }


def _surroundings(match: Match, symbols: list[str]) -> Iterator[str]:
    before, term = symbols[: match.term_start], symbols[match.term_start : match.term_end]
    after = symbols[match.end - 1 :]
    yield f"term length {min(5, len(term))}"
    yield f"term place {min(4, len(before).bit_length())}"
    yield f"before term {before[-1] if before else '^'}"
    yield f"term ends {term[-1]}"
    yield from (f"term has {symbol}" for symbol in term)
    yield from (f"link has {symbol}" for symbol in symbols[match.term_end : match.end - 1][:3])
    yield f"rest length {len(after).bit_length()}"
    yield f"rest opens {' '.join(after[:1])}"
    yield f"rest opens {' '.join(after[:2])}"
    yield from (f"rest soon has {symbol}" for symbol in after[:4])


def _wording(candidate: Candidate) -> Iterator[str]:
    """Common words, alone and in pairs. Any other word is its symbol, so no topic is learnt."""
    zipf = zipf_frequencies(candidate.lang)
    row = [
        unit.text.lower() if zipf.get(unit.text.lower(), RARE) >= _COMMON else unit.symbol
        for unit in candidate.units
    ]
    for words in (*row, *map(" ".join, pairwise(["^", *row, "$"]))):
        yield f"words {zlib.crc32(f'{candidate.lang} {words}'.encode()):x}"


def _shapes(candidate: Candidate) -> Iterator[str]:
    shapes = [_shape(unit, candidate) for unit in candidate.units]
    row, best = ["^", *shapes, "$"], candidate.matches[0]
    for size in (1, 2, 3):
        yield from (f"shape {' '.join(row[i : i + size])}" for i in range(len(row) - size + 1))
    yield from (f"term shape {shape}" for shape in shapes[best.term_start : best.term_end])
    yield from (f"{m.rule.name}: shape {shapes[m.term_end - 1]}" for m in candidate.matches)


def _shape(unit: Unit, candidate: Candidate) -> str:
    word = unit.text
    if unit.cue or not word[:1].isalpha():
        return unit.symbol
    if len(word) == 1:
        return "x"
    if word[1:] != word[1:].lower():
        return "XX" if word.isupper() else "xX"
    is_name = word[0].isupper() and unit is not candidate.units[0] and candidate.lang != "de"
    is_rare = word.casefold() not in zipf_frequencies(candidate.lang)
    verb = unit.symbol if unit.symbol in ("VERB", "PAST") else ""
    return f"{'Xx' if is_name else 'xx'}{'?' * is_rare}{verb}"


def _termhood(candidate: Candidate) -> Iterator[str]:
    """What is worth defining tends to be rare, abbreviated or capitalised."""
    match, words = candidate.matches[0], [unit.text for unit in candidate.units]
    term = words[match.term_start : match.term_end]
    frequencies = zipf_frequencies(candidate.lang)
    commonness = [int(1.5 * frequencies.get(word.casefold(), RARE)) for word in term]
    yield f"rarest word {min(commonness)}"
    yield f"last word {commonness[-1]}"
    if any(
        word.isupper() and len(word) > 1 for word in words[match.term_start : match.term_end + 2]
    ):
        yield "abbreviated"
    yield f"abbreviations {min(3, sum(word.isupper() and len(word) > 1 for word in words))}"
    if any(len(word) == 1 and word.isupper() for word in term):
        yield "variable"
    if term[-1].lower() in map(str.lower, words[match.term_end :]):
        yield "repeated"
    if any("-" in word for word in term):
        yield "hyphenated"
    if term[-1][:1].isupper() and match.term_end > 1 and candidate.lang != "de":
        yield "capitalised"
