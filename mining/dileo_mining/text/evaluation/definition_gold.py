"""Definitions against gold, by sentence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dileo_mining.text.definitions import TYPES, find_all_definitions
from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document

ALL = "all"


@dataclass(frozen=True)
class DefinitionScore:
    """A measure is None where nothing was found, or nothing was there to find."""

    lang: str
    type: str
    sentences: int
    gold: int
    found: int
    precision: float | None
    recall: float | None
    f1: float | None
    lt4el_f: float | None  # 3PR / (2P + R), which LT4eL calls F2


def score_definitions(
    sentences: Sequence[Document], gold: Sequence[bool | str]
) -> list[DefinitionScore]:
    """A gold label says whether the sentence defines something, or is the definition's type.

    There is a score for each language, and for each type if all its gold definitions have one.
    """
    pairs = defaultdict(list)
    for sentence, label, found in zip(
        sentences, gold, find_all_definitions(sentences), strict=True
    ):
        best = max(found, key=lambda definition: definition.score, default=None)
        pairs[language_of(sentence).code].append((label, best.type if best else ""))
    return [score for lang, own in sorted(pairs.items()) for score in tabulate(lang, own)]


def tabulate(lang: str, pairs: Sequence[tuple[bool | str, str]]) -> list[DefinitionScore]:
    """The scores of pairs of a gold label and the type that was found ("" for none)."""
    scores = [_score(lang, ALL, [(bool(gold), bool(found)) for gold, found in pairs])]
    labels = {gold for gold, _ in pairs if gold}
    if labels and True not in labels:
        scores += (
            _score(lang, t, [(gold == t, found == t) for gold, found in pairs]) for t in TYPES
        )
    return [score for score in scores if score.type == ALL or score.gold or score.found]


def _score(lang: str, type: str, pairs: list[tuple[bool, bool]]) -> DefinitionScore:
    gold, found = map(sum, zip(*pairs, strict=True))
    right = pairs.count((True, True))
    return DefinitionScore(
        lang,
        type,
        len(pairs),
        gold,
        found,
        precision=_ratio(right, found),
        recall=_ratio(right, gold),
        f1=_ratio(2 * right, gold + found),
        lt4el_f=_ratio(3 * right, 2 * gold + found),
    )


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
