import pytest

from dileo.insights.coded import CodedPapers
from dileo.insights.names import Names
from dileo.records import Annotation, Paper
from dileo_ontology import DILEO, load


@pytest.fixture(scope="session")
def code():
    """Coded papers from lines such as "p1 Measure hasPerformed FieldStudies @group"."""
    dileo = load(DILEO)

    def coded(*lines, ontology=dileo):
        codings = {}
        for line in lines:
            terms, _, group = line.partition(" @")
            annotation = Annotation(*terms.split(), group=group or None)
            codings.setdefault(annotation.paper, set()).add(annotation)
        return CodedPapers(Names(ontology), codings, {id: Paper(id) for id in codings})

    return coded
