"""Documents in, ranked keywords out."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from dileo_mining.errors import MiningError
from dileo_mining.parallel import parallel_map
from dileo_mining.text.document import Document
from dileo_mining.text.keywords import scoring, statistics
from dileo_mining.text.keywords.batches import Batch, batches
from dileo_mining.text.keywords.features import describe
from dileo_mining.text.keywords.ranker import Ranker, shipped_ranker
from dileo_mining.text.keywords.selection import select
from dileo_mining.text.keywords.settings import Keyword, Setting
from dileo_mining.text.keywords.statistics import Corpus

Value = TypeVar("Value")

_BATCHES_THAT_REPAY_PROCESSES = 6


def extract_keywords(
    documents: Sequence[Document],
    *,
    top: int = 10,
    method: str = "learned",
    max_words: int | None = None,
    ranker: Ranker | None = None,
    corpora: dict[str, Corpus] | None = None,
) -> list[list[Keyword]]:
    """The best keywords of each document, best first.

    The statistics compare a document with the others in its language, or with `corpora` that
    were counted from a collection that includes it. The learned ranker sees it alone.
    """
    setting = Setting(method, max_words)
    if top < 1:
        raise MiningError(f"top is {top}, and must be at least 1")
    work = list(batches(documents))
    if setting.is_learned:
        lists = _each(partial(_by_ranker, ranker, setting, top), work)
    else:
        corpora = corpora or _count(work, setting.words)
        lists = _each(partial(_by_statistic, corpora, setting, top), work)
    found: dict[int, list[Keyword]] = {}
    for batch, own in zip(work, lists, strict=True):
        found.update(zip(batch.numbers, own, strict=True))
    return [found[number] for number in range(len(documents))]


def count_corpora(documents: Sequence[Document], max_words: int) -> dict[str, Corpus]:
    """The counts that the statistics need, by language."""
    return _count(list(batches(documents)), max_words)


def _count(work: list[Batch], max_words: int) -> dict[str, Corpus]:
    counted = _each(partial(Corpus.of, max_words=max_words), work)
    return {
        lang: Corpus.merged(
            [c for c, batch in zip(counted, work, strict=True) if batch.lang == lang]
        )
        for lang in {batch.lang for batch in work}
    }


def _each(function: Callable[[Batch], Value], work: list[Batch]) -> list[Value]:
    return parallel_map(function, work, processes=len(work) >= _BATCHES_THAT_REPAY_PROCESSES)


def _by_ranker(
    ranker: Ranker | None, setting: Setting, top: int, batch: Batch
) -> list[list[Keyword]]:
    features = describe(batch.stream(), setting.words)
    scores = scoring.scores(features, ranker or shipped_ranker(), setting.method)
    return select(features.candidates, scores, top, varied=True)


def _by_statistic(
    corpora: dict[str, Corpus], setting: Setting, top: int, batch: Batch
) -> list[list[Keyword]]:
    found, scores = statistics.rank(batch, setting.method, setting.words, corpora[batch.lang])
    return select(found, scores, top, varied=False)
