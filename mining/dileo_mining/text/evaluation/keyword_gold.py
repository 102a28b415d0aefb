"""Keywords against gold lists, and the comparison of settings that this allows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from dileo_mining.errors import MiningError
from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document
from dileo_mining.text.keywords import METHODS, Ranker, Setting, extract_keywords

SETTINGS = tuple(
    Setting(method, words)
    for method in METHODS
    for words in ((5, 3, 2, 1) if Setting(method).is_learned else (3, 2, 1))
)


@dataclass(frozen=True)
class KeywordScore:
    """Means over the documents of one language. `precision`, `recall` and `f` are LT4eL's."""

    lang: str
    method: str
    max_words: int
    documents: int
    precision: float
    recall: float
    f: float
    f1_at_10: float


def distinct_keys(phrases: Iterable[str], key: Callable[[str], str]) -> list[str]:
    return [each for each in dict.fromkeys(map(key, phrases)) if each]


def f1_at(k: int, found: Sequence[str], gold: Sequence[str]) -> float:
    """F1 of the first `k` keys. Precision divides by `k`, even if there are fewer."""
    return 2 * len(set(found[:k]).intersection(gold)) / (k + len(gold))


def lt4el_scores(found: Sequence[str], gold: Sequence[str]) -> tuple[float, float, float]:
    """Precision, recall and F of as many keys as `gold` has. Recall credits partial matches."""
    found = found[: len(gold)]
    pairs = sorted(((_match(a, b), a, b) for a in found for b in gold), reverse=True)
    matches, used_found, used_gold = [], set(), set()
    for credit, a, b in pairs:
        if credit and a not in used_found and b not in used_gold:
            matches.append(credit)
            used_found.add(a)
            used_gold.add(b)
    precision, recall = matches.count(1) / len(gold), sum(matches) / len(gold)
    return precision, recall, 2 * precision * recall / (precision + recall) if recall else 0.0


def _match(a: str, b: str) -> float:
    if f" {a} " not in f" {b} " and f" {b} " not in f" {a} ":
        return 0
    shorter, longer = sorted((len(a.split()), len(b.split())))
    return shorter / longer


def score_keywords(
    documents: Sequence[Document],
    gold: Sequence[Sequence[str]],
    setting: Setting,
    ranker: Ranker | None = None,
) -> list[KeywordScore]:
    """A score for each language. Documents without gold keywords only add to the corpus."""
    top = 5 + max([10, *map(len, gold)])
    lists = extract_keywords(
        documents, top=top, method=setting.method, max_words=setting.max_words, ranker=ranker
    )
    rows = defaultdict(list)
    for document, wanted, keywords in zip(documents, gold, lists, strict=True):
        language = language_of(document)
        if keys := distinct_keys(wanted, language.key):
            found = distinct_keys((keyword.text for keyword in keywords), language.key)
            rows[language.code].append((*lt4el_scores(found, keys), f1_at(10, found, keys)))
    if not rows:
        raise MiningError("no document has gold keywords")
    return [
        KeywordScore(
            lang, setting.method, setting.words, len(own), *map(fmean, zip(*own, strict=True))
        )
        for lang, own in sorted(rows.items())
    ]


def compare_settings(
    documents: Sequence[Document], gold: Sequence[Sequence[str]], ranker: Ranker | None = None
) -> list[KeywordScore]:
    """Every one of `SETTINGS`, by language and then best F first; the default wins a tie."""
    scores = [s for setting in SETTINGS for s in score_keywords(documents, gold, setting, ranker)]
    return sorted(scores, key=lambda score: (score.lang, -score.f))


def best_settings(scores: Iterable[KeywordScore]) -> dict[str, Setting]:
    ranked = sorted(scores, key=lambda score: -score.f)
    return {score.lang: Setting(score.method, score.max_words) for score in reversed(ranked)}
