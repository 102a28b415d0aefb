import numpy as np
import pytest

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.insights.names import Names
from dileo.analysis.insights.paper_sets import Catalogue
from dileo.model.records import Paper
from dileo.review.codings.table import CodingTable
from dileo_ontology import DILEO, load


@pytest.fixture(scope="session")
def code():
    """Coded papers from lines such as "p1 Measure hasPerformed FieldStudies @group"."""
    dileo = load(DILEO)

    def coded(*lines, ontology=dileo):
        iris = [*ontology.classes, *ontology.properties]
        terms = ontology.classes | ontology.properties
        number = {terms[iri].name: n for n, iri in enumerate(iris)}
        papers, groups, individuals, links = {}, {"": 0}, {}, []
        for line in lines:
            words, _, group = line.partition(" @")
            paper, *steps = words.split()
            place = papers.setdefault(paper, len(papers)), groups.setdefault(group, len(groups))
            ends = [
                individuals.setdefault((*place, number[s]), len(individuals)) for s in steps[::2]
            ]
            links += [(ends[0], number[link], ends[-1]) for link in steps[1:2]]
        held = np.array(list(individuals), np.int32).reshape(-1, 3)
        types = np.column_stack([np.arange(len(held)), held[:, 2]])
        links = np.array(links, np.int32).reshape(-1, 3)
        table = CodingTable([*papers], iris, [*groups], held[:, :2], types, links, shared=False)
        return CodedPapers(
            Names(ontology),
            table,
            Catalogue({None: sorted(papers)}),
            lambda _: {id: Paper(id) for id in papers},
            papers,
        )

    return coded
