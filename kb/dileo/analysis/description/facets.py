"""A facet's classes, counted down its hierarchy."""

from collections.abc import Iterator, Mapping, Set

from dileo.analysis.description.counts import Count, Distribution, in_order, missing_counts
from dileo.analysis.insights.coded import CodedPapers

UNSPECIFIED = "not specified"


def facet_distribution(
    coded: CodedPapers, facet: str, reasons: Mapping[str, Set[str]] | None = None
) -> Distribution:
    """Over the coded papers. `facet` may also be any class, which stands for those below it."""
    names = coded.names
    counts = tuple(_down_the_hierarchy(coded, facet)) or (
        Count(facet, names.label(facet), coded.having(facet), len(coded)),
    )
    missing = missing_counts(coded.ids, coded.having(facet), reasons or {})
    answered = coded.catalogue.union(count.papers for count in counts)
    if vague := coded.having(facet) - answered:
        missing = {UNSPECIFIED: Count(facet, UNSPECIFIED, vague, len(coded))} | missing
    return Distribution(facet, names.label(facet), "facet", len(coded), counts, answered, missing)


def _down_the_hierarchy(coded: CodedPapers, top: str) -> Iterator[Count]:
    """Each class once, after the first of its parents. An unused deprecated one is left out."""
    names, seen = coded.names, {top}

    def below(parent: str, depth: int) -> list[Count]:
        term = names.classes[parent]
        children = map(names.of, (*names.ontology.children(term.iri), *term.equivalents))
        new = [name for name in children if name not in seen and name not in names.facets]
        seen.update(new)
        above = names.short(parent) if depth else None
        return in_order(
            Count(
                n,
                names.short(n),
                coded.having(n),
                len(coded),
                depth,
                above,
                coded.groups_having(n),
                n in names.inferred,
            )
            for n in new
        )[::-1]

    waiting = below(top, 0)
    while waiting:
        count = waiting.pop()
        if count.papers or not names.classes[count.name].deprecated:
            yield count
        waiting += below(count.name, count.depth + 1)
