"""The corpus profile of some files, or of a study."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dileo.assistance.evaluation.gold import read_labelled
from dileo.assistance.glossary import Glossary
from dileo.assistance.keywords import Keywords
from dileo.corpus.documents import Documents
from dileo.model.errors import InvalidDataError, Problem
from dileo_mining.text.language import language
from dileo_mining.text.profile import Entry, Profile, profile


def profile_files(
    paths: Sequence[Path], translated: Sequence[Path] = (), lang: str | None = None
) -> tuple[list[Profile], list[Problem]]:
    """The profile of the files that can be read, and the faults of the others."""
    entries: list[Entry] = []
    problems: list[Problem] = []
    parallel = {path.resolve() for path in translated}
    for place, path in {path.resolve(): path for path in (*paths, *translated)}.items():
        try:
            entries += (
                Entry(
                    document,
                    None if keywords is None else len(keywords),
                    None if definition is None else int(bool(definition)),
                    place in parallel,
                )
                for document, keywords, definition in read_labelled([path], lang)
            )
        except InvalidDataError as error:
            problems += error.problems
    return profile(entries), problems


def profile_study(
    texts: Documents, chosen: Keywords, glossary: Glossary, lang: str | None = None
) -> list[Profile]:
    """A paper is annotated once it has an accepted keyword or a glossary entry."""
    documents = texts.all()
    keywords = Counter(keyword.paper for keyword in chosen.accepted())
    entries = (entry for name in glossary.names() for entry in glossary.entries(name))
    definitions = Counter(paper for _, paper in {(entry.id, entry.paper) for entry in entries})
    if lang:
        documents = [replace(document, lang=language(lang).code) for document in documents]
    return profile(Entry(d, keywords.get(d.id), definitions.get(d.id)) for d in documents)
