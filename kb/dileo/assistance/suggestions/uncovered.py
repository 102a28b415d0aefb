"""Frequent keywords that no class covers, written as classes for an engineer to place."""

from __future__ import annotations

import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from dileo.assistance.glossary import Glossary
from dileo.assistance.keywords import Keywords
from dileo.assistance.search.thesaurus import thesaurus_of
from dileo.assistance.suggestions.model import NewTerm
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.numbering import numbered
from dileo.model.vocabulary import PREFIXES
from dileo_mining.text.keywords import Keyword, extract_keywords
from dileo_mining.text.language import language
from dileo_mining.text.matching import matching_language
from dileo_ontology import Ontology
from dileo_ontology.labels import split_iri

_MOST_PAPERS_READ = 2000
_PAPERS_SEARCHED_FOR_A_DEFINITION = 100
_SURE = 0.55  # the score from which a definition that nobody has accepted is offered


@dataclass
class _Usage:
    papers: set[str] = field(default_factory=set)
    spellings: Counter[str] = field(default_factory=Counter)


class UncoveredTerms:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        documents: Documents,
        keywords: Keywords,
        glossary: Glossary,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._documents = documents
        self._keywords = keywords
        self._glossary = glossary

    def find(self, top: int) -> list[NewTerm]:
        usages: dict[tuple[str, str], _Usage] = defaultdict(_Usage)
        for paper, keyword, lang in self._paper_keywords():
            if key := language(lang).key(keyword):
                usages[lang, key].papers.add(paper)
                usages[lang, key].spellings[" ".join(keyword.split())] += 1
        thesaurus, writer = (
            thesaurus_of(self._workspace.ontology),
            _Writer(self._workspace.ontology),
        )
        chosen: dict[tuple[str, str], str] = {}
        for lang, key in sorted(usages, key=lambda entry: (-len(usages[entry].papers), entry)):
            usage = usages[lang, key]
            if len(chosen) == top or len(usage.papers) < 2:
                break
            if not any(thesaurus.named(spelling, [lang]) for spelling in usage.spellings):
                chosen[lang, key] = max(usage.spellings, key=lambda s: (usage.spellings[s], s))
        sources = {
            p for e in chosen for p in sorted(usages[e].papers)[:_PAPERS_SEARCHED_FOR_A_DEFINITION]
        }
        definitions = self._definitions(sources)
        return [
            writer.term(keyword, entry[0], len(usages[entry].papers), definitions.get(entry))
            for entry, keyword in chosen.items()
        ]

    def _paper_keywords(self) -> Iterator[tuple[str, str, str]]:
        """Paper, keyword and language: the authors', the accepted, and else the extracted ones."""
        given = defaultdict(list)
        papers = self._papers.list(["title", "abstract", "keywords"])
        for keyword in self._keywords.accepted():
            given[keyword.paper].append(keyword.text)
        bare = []
        for paper in papers:
            if keywords := [*paper.keywords, *given[paper.id]]:
                lang = matching_language(f"{paper.title or ''} {paper.abstract or ''}")
                yield from ((paper.id, keyword, lang) for keyword in keywords)
            else:
                bare.append(paper.id)
        sample = random.Random(0).sample(bare, min(len(bare), _MOST_PAPERS_READ))
        documents = [
            replace(document, lang=matching_language(document.text, document.lang))
            for document in self._documents.all(sorted(sample))
        ]
        for document, extracted in zip(documents, extract_keywords(documents), strict=True):
            whole = (found for found in extracted if not _is_fragment(found, extracted))
            yield from ((document.id, found.text, document.lang or "en") for found in whole)

    def _definitions(self, papers: Iterable[str]) -> dict[tuple[str, str], str]:
        """By language and key: an accepted definition, or else the surest one in these papers."""
        found = sorted(
            self._glossary.candidates(sorted(papers)), key=lambda entry: entry.score or 0
        )
        entries = [entry for entry in found if (entry.score or 0) >= _SURE]
        entries += [
            entry for name in self._glossary.names() for entry in self._glossary.entries(name)
        ]
        return {
            (lang, language(lang).key(name)): entry.text
            for entry in entries
            for name in filter(None, (entry.term, entry.long_form))
            if name != entry.text
            for lang in [matching_language(entry.text, entry.lang)]
        }


def _is_fragment(keyword: Keyword, others: Iterable[Keyword]) -> bool:
    """Whether it occurs only as a part of a longer keyword."""
    return any(
        other is not keyword
        and other.start <= keyword.start < keyword.end <= other.end
        and other.count >= keyword.count
        for other in others
    )


class _Writer:
    """Writes classes in the namespace that most of the ontology's classes have."""

    def __init__(self, ontology: Ontology) -> None:
        self._taken = {*ontology.classes, *ontology.properties}
        spaces = Counter(split_iri(iri)[0] for iri in ontology.classes)
        self._namespace = max(spaces, key=spaces.__getitem__, default="urn:new:")
        prefixes = {space: prefix for prefix, space in ontology.prefixes.items()}
        self._prefix = prefixes.get(self._namespace, "new")

    def term(self, keyword: str, lang: str, papers: int, definition: str | None) -> NewTerm:
        used = {self._prefix: self._namespace} | {p: PREFIXES[p] for p in ("owl", "rdfs", "skos")}
        head = "".join(
            f"@prefix {prefix}: {terms.iri(space)} .\n" for prefix, space in used.items()
        )
        facts = ["a owl:Class", f"rdfs:label {terms.text(keyword, lang=lang)}"]
        if definition:
            facts.append(f"skos:definition {terms.text(definition, lang=lang)}")
        body = f"{self._prefix}:{self._new_name(keyword)} " + " ;\n    ".join(facts)
        return NewTerm(keyword, papers, definition, f"{head}\n# In {papers} papers\n{body} .\n")

    def _new_name(self, keyword: str) -> str:
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", keyword))
        stem = "".join(word[0].upper() + word[1:] for word in words) or "Term"
        name = next(n for n in numbered(stem, "") if self._namespace + n not in self._taken)
        self._taken.add(self._namespace + name)
        return name
