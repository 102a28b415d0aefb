"""Running the extractors on labelled or marked documents."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dileo.assistance.evaluation.gold import Labelled, keyword_gold
from dileo.assistance.evaluation.marks import MarkSheet
from dileo.assistance.keywords import Keywords
from dileo.assistance.keywords.extractor import extract_by_language
from dileo.model.errors import DileoError
from dileo_mining.text.definitions import find_all_definitions
from dileo_mining.text.document import Document
from dileo_mining.text.evaluation import raters
from dileo_mining.text.evaluation.definition_gold import DefinitionScore, score_definitions
from dileo_mining.text.evaluation.keyword_gold import KeywordScore, score_keywords
from dileo_mining.text.keywords import Ranker, Setting
from dileo_mining.text.keywords.batches import checked_language


@dataclass(frozen=True)
class GoldScores:
    keywords: list[KeywordScore]
    definitions: list[DefinitionScore]


def score_labelled(
    labelled: Sequence[Labelled], settings: Mapping[str, Setting], ranker: Ranker | None = None
) -> GoldScores:
    """Score each extractor for which the documents have labels."""
    sentences = [
        (each.document, each.definition) for each in labelled if each.definition is not None
    ]
    texts = [each for each in labelled if each.keywords or each.definition is None]
    has_keywords = any(each.keywords for each in texts)
    if not has_keywords and not sentences:
        raise DileoError('no gold labels: give each JSON line "keywords" or "definition"')
    return GoldScores(
        _by_language(*keyword_gold(texts), settings, ranker) if has_keywords else [],
        score_definitions(*zip(*sentences, strict=True)) if sentences else [],
    )


def score_accepted(
    keywords: Keywords, settings: Mapping[str, Setting], ranker: Ranker | None = None
) -> GoldScores:
    return GoldScores(_by_language(*keywords.gold(), settings, ranker), [])


def _by_language(
    documents: Sequence[Document],
    gold: Sequence[Sequence[str]],
    settings: Mapping[str, Setting],
    ranker: Ranker | None,
) -> list[KeywordScore]:
    groups = defaultdict(list)
    for document, keywords in zip(documents, gold, strict=True):
        groups[checked_language(document)].append((document, keywords))
    scores = []
    for lang, pairs in sorted(groups.items()):
        own, wanted = zip(*pairs, strict=True)
        if any(wanted):
            scores += score_keywords(own, wanted, settings.get(lang, Setting()), ranker)
    return scores


def agreement_with_marks(
    documents: Sequence[Document],
    sheet: MarkSheet,
    settings: Mapping[str, Setting],
    ranker: Ranker | None = None,
) -> raters.RaterAgreement:
    marked = [document for document in documents if document.id in sheet.marks]
    marks = [sheet.marks[document.id] for document in marked]
    if sheet.subject == "definition":
        places = [[(each.start, each.end) for each in own] for own in find_all_definitions(marked)]
        return raters.definition_agreement(marked, marks, places)
    # The unmarked documents are read too, since they are part of the statistics' corpus.
    lists = extract_by_language(
        documents, settings, ranker, max(1, *map(raters.typical_number, marks))
    )
    ranked = {d.id: [k.text for k in own] for d, own in zip(documents, lists, strict=True)}
    return raters.keyword_agreement(marked, marks, [ranked[document.id] for document in marked])
