"""What documents define and use. Decisions change neither, so both are kept between commands."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from dileo.assistance.glossary.entries import ABBREVIATION, Entry, entry_id
from dileo.assistance.glossary.ranking import Concept, papers_using
from dileo.core import cache
from dileo_mining.text.definitions import find_all_entries
from dileo_mining.text.definitions.glossary import concept
from dileo_mining.text.document import Document
from dileo_mining.text.language import language


class Findings(NamedTuple):
    entries: list[Entry]
    using: Counter[Concept]  # how many of the documents use each entry's term


def findings(documents: Sequence[Document], folder: Path) -> Findings:
    """Only new texts are searched. The file in `folder` is that of the last call with several."""
    path, several = folder / f"definitions-{version('dileo')}.json", len(documents) > 1
    kept = cache.load(path) if several else None
    rows, counts = kept[0] if kept else (dict[str, Any](), [])
    texts = {hashlib.sha256(repr(d).encode()).hexdigest()[:16]: d for d in documents}
    is_same = rows.keys() == texts.keys()
    new = {key: document for key, document in texts.items() if key not in rows}
    for key, found in zip(new, extract(list(new.values()), every=False), strict=True):
        rows[key] = list(map(astuple, found))
    entries = [replace(Entry(*row), also_in=()) for key in texts for row in rows[key]]
    if not is_same:
        counts = list(papers_using(entries, documents).items())
        if several:
            cache.save(path, [{key: rows[key] for key in texts}, counts], {})
    return Findings(entries, Counter({(lang, tuple(keys)): n for (lang, keys), n in counts}))


def extract(documents: Sequence[Document], *, every: bool) -> list[list[Entry]]:
    """Each document's candidates."""
    lists = []
    for document, own in zip(documents, find_all_entries(documents, every=every), strict=True):
        found: dict[str, Entry] = {}
        for d in own:
            wording = text = " ".join(d.text.split())
            if d.type == ABBREVIATION:
                keys = concept(d.term, d.long_form, language(document.lang or "en"))
                wording = " ".join((d.term, *keys))
            id = entry_id(document.id, wording)
            source = (document.id, d.score, d.text, d.start, d.end, d.page, d.section, d.long_form)
            found.setdefault(id, Entry(id, d.term, text, d.type, document.lang, *source))
        lists.append(list(found.values()))
    return lists
