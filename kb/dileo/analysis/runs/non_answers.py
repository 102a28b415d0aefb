"""The classes that stand for a missing answer, and so are not mined."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from dileo.model.answers import means_missing, says_not_done
from dileo_ontology import Ontology

SLIPS = 0.02  # the share of papers in which a skip rule may have been mistyped
FEWEST = 5  # papers on each side of a skip rule


def non_answers(ontology: Ontology, having: Mapping[str, NDArray[np.intp]]) -> list[str]:
    """`having` gives the rows of each class's papers.

    "No test was conducted" may be a real answer. It is skip logic where another question says the
    same, and its own question has several answers for the other papers.
    """
    labels = {iri: ontology.classes[iri].label for iri in having}
    found = {iri for iri, label in labels.items() if means_missing(label)}
    worded = {iri for iri, label in labels.items() if says_not_done(label)} - found
    if not worded:
        return sorted(found)
    papers = {iri: set(rows.tolist()) for iri, rows in having.items()}
    answers = {iri: ontology.facet_of(iri) for iri in having.keys() - found - worded}
    for iri in worded:
        facet, skipped = ontology.facet_of(iri), papers[iri]
        others = [papers[other] for other in answers if answers[other] == facet]
        asked = set[int]().union(*others)
        slips = SLIPS * len(asked | skipped)
        gates = (papers[other] for other in answers if answers[other] != facet)
        if (
            sum(map(bool, others)) > 1
            and min(len(asked), len(skipped)) >= FEWEST
            and len(asked & skipped) <= slips
            and any(_divides(gate, asked, skipped, slips) for gate in gates)
        ):
            found.add(iri)
    return sorted(found)


def _divides(gate: set[int], asked: set[int], skipped: set[int], slips: float) -> bool:
    errors = len(asked - gate) + len(skipped & gate)
    return min(errors, len(asked) + len(skipped) - errors) <= slips
