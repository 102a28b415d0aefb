"""What the ranker sees of a candidate. No feature needs a corpus or names a language."""

from typing import NamedTuple

import numpy as np

from dileo_mining.text.keywords import relatedness
from dileo_mining.text.keywords.candidates import Candidates, Columns, find_candidates, group
from dileo_mining.text.keywords.memory import PHRASE, WORD, slot
from dileo_mining.text.keywords.settings import MOST_WORDS
from dileo_mining.text.keywords.stream import Array, Stream
from dileo_mining.text.keywords.vocabulary import fingerprints

_OPENING = 500  # tokens; after them, a phrase that occurs once needs layout to be a candidate
_LEAST_NOUN_PHRASE_ODDS = 0.07
_PARTS = 16
_QUOTES = frozenset("\"'“”„‘’«»")


class Features(NamedTuple):
    candidates: Candidates
    names: tuple[str, ...]
    values: Array  # a row a candidate
    slots: Array  # a row a candidate: hashes of the phrase and of the words at its ends
    listed: Array  # whether the author lists the candidate as a keyword


def describe(stream: Stream, max_words: int) -> Features:
    layout = stream.layout
    listed = stream.listed_as_keywords()
    prominent = np.logical_or.reduce([stream.position < _OPENING, listed, *layout.values()])
    found = find_candidates(stream, max_words)
    found = found.only((found.count > 1) | prominent[found.first])
    found = found.only(found.noun_phrase_odds() > _LEAST_NOUN_PHRASE_ODDS)
    columns = {
        name: column.astype(np.float32)
        for part in (
            _form(found),
            _frequency(found),
            _position(found),
            _layout(found, layout),
            _grammar(found),
            _context(found),
            _nesting(found),
            relatedness.chains(found, layout["title"]),
            relatedness.families(found, layout["title"]),
            relatedness.established(found),
        )
        for name, column in part
    }
    values = np.array(list(columns.values())).T
    return Features(found, tuple(columns), values, _slots(found), _whole_item(found, listed))


def _sum_inside(firsts: Array, lasts: Array, values: Array) -> Array:
    running = np.cumsum(values, dtype=np.float64)
    total: Array = running[lasts] - running[firsts - 1]
    return total


def _of_document_best(found: Candidates, values: Array) -> Array:
    best = np.zeros(len(found.stream.documents))
    np.maximum.at(best, found.doc, values.astype(np.float64))
    own: Array = best[found.doc]
    return own


def _form(found: Candidates) -> Columns:
    stream, words = found.stream, found.stream.vocabulary
    for size in (1, 2, 3):
        yield f"{size} words", found.words == size
    yield "words", found.words
    yield "letters", np.log(_sum_inside(found.first, found.last, words.length[stream.word]))
    yield "shortest word", np.log(found.over_words(words.length[stream.word])[0])
    tokens = stream.word[np.minimum(found.first + np.arange(MOST_WORDS)[:, None], found.last)]
    for name, flags in {
        "link": words.is_link,
        "conjunction": words.tag == "CCONJ",
        "number": words.is_number,
        "hyphen": words.where(lambda form: "-" in form),
        "not only letters": ~words.where(lambda form: form.replace("-", "").isalpha()),
    }.items():
        yield name, flags[tokens].any(axis=0)
    capital = words.where(lambda form: form[:1].isupper())[stream.word]
    inner_capital = words.where(lambda form: form[1:] != form[1:].lower())[stream.word]
    opens = stream.opens_sentence()
    mid_sentence = found.total(~opens[found.firsts])
    yield "capital first", found.total((capital & ~opens)[found.firsts]) / (mid_sentence + 0.5)
    yield "capital last", found.total((capital & ~opens)[found.lasts]) / found.count
    yield "acronym", found.mean(_sum_inside(found.firsts, found.lasts, inner_capital) > 0)
    nouns = stream.odds[0] + stream.odds[1]
    usual = np.bincount(stream.doc, capital * nouns) / (np.bincount(stream.doc, nouns) + 1)
    yield "capitals in document", usual[found.doc]


def _frequency(found: Candidates) -> Columns:
    stream = found.stream
    zipf = stream.vocabulary.zipf[stream.word]
    count, length = np.log(found.count), np.log(stream.doc_length[found.doc])
    yield "count", count
    yield "once", found.count == 1
    yield "length of document", length.clip(4, 9.5)
    yield "count to the highest", count - _of_document_best(found, count)
    phrase_count = count * (found.words > 1)
    yield "count to the highest phrase", count - _of_document_best(found, phrase_count)
    rarest, mean, commonest = found.over_words(zipf)
    head, other = found.ends(found.first, found.last)
    yield from {"rarest": rarest, "mean zipf": mean, "commonest": commonest}.items()
    yield from {"head zipf": zipf[head], "other zipf": zipf[other]}.items()
    weight = found.count * _sum_inside(found.first, found.last, (6.5 - zipf).clip(0.1))
    yield "tf-idf", np.sqrt(weight / _of_document_best(found, weight))


def _position(found: Candidates) -> Columns:
    stream = found.stream
    places = stream.position[found.firsts]
    shares = places / stream.doc_length[stream.doc[found.firsts]]
    first, last = shares[found.offset], shares[found.offset + found.count - 1]
    yield "first token", np.log(places[found.offset] + 3)
    yield from {"first": first, "last": last, "centre": found.mean(shares)}.items()
    for limit in (40, 200, 1000):
        yield f"in first {limit}", np.log1p(found.total(places < limit))
    yield "in last tenth", np.log1p(found.total(shares > 0.9))
    part = found.owner * _PARTS + (shares * _PARTS).astype(np.int64)
    yield "spread", np.log(found.total(np.diff(part, prepend=-1) != 0))


def _layout(found: Candidates, layout: dict[str, Array]) -> Columns:
    stream, words = found.stream, found.stream.vocabulary
    title, heading, emphasis = layout["title"], layout["heading"], layout["emphasis"]
    before, after = found.firsts - 1, found.lasts + 1
    yield "in title", found.total(title[found.firsts]) > 0
    yield "document has a title", np.bincount(stream.doc, title)[found.doc] > 0
    yield "in headings", np.log1p(found.total(heading[found.firsts]))
    quote = words.among(_QUOTES)[stream.word]
    # Gold sets are plain text, so the weight of emphasis is learnt from quotation marks.
    stressed = emphasis[found.firsts] & emphasis[found.lasts] & ~emphasis[before] & ~emphasis[after]
    yield "highlighted", found.total(stressed | quote[before] & quote[after]) > 0


def _whole_item(found: Candidates, listed: Array) -> Array:
    stream = found.stream
    ends = (stream.vocabulary.tag == "PUNCT")[stream.word] | ~listed
    return found.total(listed[found.firsts] & ends[found.firsts - 1] & ends[found.lasts + 1]) > 0


def _grammar(found: Candidates) -> Columns:
    noun, name, adjective, verb, adverb = found.stream.odds
    heads, others = found.ends(found.firsts, found.lasts)
    for tag, odds in {"noun": noun + name, "adjective": adjective, "verb": verb}.items():
        yield f"head {tag}", found.mean(odds[heads])
        yield f"other {tag}", found.mean(odds[others])
    yield "name", found.mean(name[heads])
    yield "verbs", found.mean(_sum_inside(found.firsts, found.lasts, verb))
    yield "adverbs", found.mean(_sum_inside(found.firsts, found.lasts, adverb))
    yield "noun phrase", found.noun_phrase_odds()


def _context(found: Candidates) -> Columns:
    """Whether a candidate is a whole noun phrase, and what stands around it."""
    stream, words = found.stream, found.stream.vocabulary
    noun, name, adjective, _verb, _adverb = stream.odds
    before, after = found.firsts - 1, found.lasts + 1
    nominal = noun + name
    continues = nominal + adjective
    closed_left = 1 - continues[before]
    closed_right = 1 - (continues if stream.language.head_first else nominal)[after]
    past_head, past_other = found.ends(before, after)
    yield "noun past the head", found.mean(nominal[past_head])
    yield "noun past the other end", found.mean(nominal[past_other])
    yield "adjective past the other end", found.mean(adjective[past_other])
    whole = closed_left * closed_right
    yield "whole", found.mean(whole)
    yield "whole count", np.log1p(found.total(whole))
    yield "whole at first", whole[found.offset]
    yield "whole at best", np.maximum.reduceat(whole, found.offset)
    for tag in ("DET", "ADP", "CCONJ", "PUNCT"):
        flags = (words.tag == tag)[stream.word]
        yield f"{tag} before", found.mean(flags[before])
        yield f"{tag} after", found.mean(flags[after])
    opening, closing = words.among({"("})[stream.word], words.among({")"})[stream.word]
    is_acronym = words.where(lambda form: form[:2].isupper())[stream.word]
    yield "abbreviated", found.total(opening[after] & is_acronym[after + 1]) > 0
    yield "bracketed", found.total(opening[before] & closing[after]) > 0
    for side, places in {"left": before, "right": after}.items():
        number, count = group(found.owner, words.fingerprint[stream.word[places]])
        yield f"variety on the {side}", found.total(1 / count[number]) / found.count


def _nesting(found: Candidates) -> Columns:
    """How a candidate's count compares with those of the phrases around it and inside it."""
    count = found.count[found.owner]
    sizes = found.lasts - found.firsts
    sides = found.ends(found.firsts, found.lasts)
    for side, anchors in zip(("head", "other end"), sides, strict=True):
        order = np.argsort(anchors * 16 + sizes)
        nested = np.flatnonzero(np.diff(anchors[order]) == 0)
        inner, outer = order[nested], order[nested + 1]
        longer, shorter = np.zeros((2, len(found)), np.int64)
        np.maximum.at(longer, found.owner[inner], count[outer])
        np.maximum.at(shorter, found.owner[outer], count[inner])
        yield f"share in a longer phrase with its {side}", longer / found.count
        yield (
            f"share of a shorter phrase with its {side}",
            found.count / np.maximum(shorter, found.count),
        )


def _slots(found: Candidates) -> Array:
    """The phrase, its head, its other end, and four details of those two words."""
    words = found.stream.vocabulary
    head, other = (found.stream.word[end] for end in found.ends(found.first, found.last))
    endings = fingerprints([form[-3:] for form in words.folded])[0]
    forms = fingerprints(words.folded)[0]
    alone = (found.words == 1).astype(np.uint64)
    details = (endings[head], endings[other], forms[head], words.fingerprint[other])
    columns = [
        slot(found.fingerprint, PHRASE),
        slot(words.fingerprint[head], WORD),
        slot(words.fingerprint[other], WORD),
        *(slot(hashes + alone, role) for role, hashes in enumerate(details, WORD + 1)),
    ]
    return np.stack(columns, axis=1)
