"""The extractor as a study has set it up: a setting for each language, and its own model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from dileo.core.settings import Settings
from dileo.model import files
from dileo.model.errors import DileoError, Problem
from dileo_mining.errors import MiningError
from dileo_mining.text.document import LANGUAGES, Document
from dileo_mining.text.keywords import Keyword, Ranker, Setting, extract_keywords
from dileo_mining.text.keywords.batches import checked_language
from dileo_mining.text.keywords.ranker import shipped_ranker
from dileo_mining.text.language import language

MODEL = Path("models", "keywords.npz")


class Extractor(NamedTuple):
    settings: dict[str, Setting]  # by language
    ranker: Ranker | None

    @classmethod
    def of(
        cls,
        study: Path | None,
        method: str | None = None,
        max_words: int | None = None,
        model: Path | None = None,
    ) -> "Extractor":
        """What is asked for, and for the rest what the study in that folder keeps."""
        kept = kept_settings(Settings(study)) if study and not (method or model) else {}
        settings = {}
        for lang in LANGUAGES:
            usual = kept.get(lang, Setting(method or "learned"))
            settings[lang] = Setting(usual.method, max_words or usual.max_words)
        return cls(settings, Ranker.load(model) if model else own_ranker(study) if study else None)

    def extract(self, documents: Sequence[Document], top: int) -> list[list[Keyword]]:
        return extract_by_language(documents, self.settings, self.ranker, top)


def kept_settings(settings: Settings) -> dict[str, Setting]:
    kept = {}
    for lang, values in settings.section("keywords").items():
        try:
            kept[language(lang).code] = Setting(**values)
        except (TypeError, MiningError) as error:
            cause = error if isinstance(error, MiningError) else "give only method and max_words"
            raise DileoError(f"{settings.path}, [keywords.{lang}]: {cause}") from None
    return kept


def keep_settings(settings: Settings, chosen: Mapping[str, Setting]) -> None:
    kept = kept_settings(settings) | {language(lang).code: each for lang, each in chosen.items()}
    tables = {lang: asdict(each) | {"max_words": each.words} for lang, each in sorted(kept.items())}
    settings.save({"keywords": tables})


def own_ranker(folder: Path) -> Ranker | None:
    return Ranker.load(folder / MODEL) if (folder / MODEL).exists() else None


def train(documents: Sequence[Document], keywords: Sequence[Sequence[str]], path: Path) -> int:
    """Adapt the shipped ranker and save it; return the number of documents that taught it."""
    from dileo_mining.text.keywords import training

    marked = [number for number, own in enumerate(keywords) if own]
    examples = training.examples([documents[n] for n in marked], [keywords[n] for n in marked])
    ranker = training.adapt(shipped_ranker(), examples)
    with files.replacing(path) as scratch, scratch.open("wb") as file:
        ranker.save(file)
    return sum(map(training.usable, examples))


def with_languages(documents: Sequence[Document]) -> tuple[list[Document], list[Problem]]:
    """The documents that can have keywords, each with its language, and why the others cannot."""
    usable, problems = [], []
    for document in documents:
        try:
            usable.append(replace(document, lang=checked_language(document)))
        except MiningError as error:
            problems.append(Problem(document.id, str(error)))
    return usable, problems


def extract_by_language(
    documents: Sequence[Document], settings: Mapping[str, Setting], ranker: Ranker | None, top: int
) -> list[list[Keyword]]:
    """The keywords of each document, under the setting for its language."""
    groups = defaultdict(list)
    for number, document in enumerate(documents):
        groups[settings.get(checked_language(document), Setting())].append(number)
    found: dict[int, list[Keyword]] = {}
    for setting, numbers in groups.items():
        own = [documents[number] for number in numbers]
        lists = extract_keywords(own, top=top, ranker=ranker, **asdict(setting))
        found.update(zip(numbers, lists, strict=True))
    return [found[number] for number in range(len(documents))]
