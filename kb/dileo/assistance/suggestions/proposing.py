"""From a fit's scores to named classes and links, with their quotes."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass

from dileo.assistance.suggestions.fit import Fit
from dileo.assistance.suggestions.model import Evidence, PaperSuggestions, Suggestion
from dileo.model.records import Annotation
from dileo_mining.suggestion import Passage, Text

_MOST_CLASSES_LINKED = 12
_LEAST_FOR_A_LINK = 0.005  # a lower score would be shown as 0.00


@dataclass(frozen=True)
class Proposer:
    fit: Fit

    def suggest(
        self, texts: Mapping[str, Text], top: int, rejected: Mapping[str, Set[Annotation]]
    ) -> Iterator[PaperSuggestions]:
        names = list(self.fit.allowed.classes)
        spare = max(map(len, rejected.values()), default=0)
        rows = [self.fit.read[id][0] if id in self.fit.read else None for id in texts]
        ranked = self.fit.suggester.suggest(list(texts.values()), top + spare, rows)
        for (id, text), scored in zip(texts.items(), ranked, strict=True):
            unwanted = rejected.get(id, set())
            classes = [
                Suggestion(Annotation(id, names[concept]), round(score, 4), _quote(text, at))
                for concept, score, at in scored
            ]
            classes = [found for found in classes if found.annotation not in unwanted][:top]
            yield PaperSuggestions(id, classes, self._links(id, classes, unwanted)[:top])

    def _links(
        self, id: str, classes: list[Suggestion], unwanted: Set[Annotation]
    ) -> list[Suggestion]:
        ends = {found.annotation.subject: found for found in classes[:_MOST_CLASSES_LINKED]}
        links = []
        for link in sorted(self.fit.allowed.links(ends)):
            weaker, stronger = sorted((ends[link[0]], ends[link[2]]), key=lambda end: end.score)
            score = round(weaker.score * stronger.score * self.fit.rates.rate(link), 4)
            links.append(
                Suggestion(Annotation(id, *link), score, weaker.evidence or stronger.evidence)
            )
        best: dict[object, Suggestion] = {}
        for found in sorted(links, key=lambda found: -found.score):
            if found.annotation not in unwanted and found.score >= _LEAST_FOR_A_LINK:
                one_object = found.annotation.property in self.fit.allowed.functional
                best.setdefault(found.annotation[:3] if one_object else found.annotation, found)
        return list(best.values())


def _quote(text: Text, passage: Passage | None) -> Evidence | None:
    if passage is None:
        return None
    return Evidence(*passage, getattr(text, passage.source)[passage.start : passage.end])
