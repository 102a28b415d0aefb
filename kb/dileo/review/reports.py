"""Papers that report one study, such as a preprint and its article."""

from dileo.core.store.database import Database
from dileo.corpus.origins import GRAPH
from dileo.model import terms
from dileo.model.vocabulary import paper_id
from dileo.review.connected import connected


def linked_reports(db: Database) -> list[list[str]]:
    """The reports of each study that has several, the main one first."""
    pattern = terms.in_graph(GRAPH, "?link ds:paper ?report ; ds:sameStudyAs ?main")
    rows = db.select(f"SELECT ?report ?main {{ {pattern} }}")
    links = sorted((paper_id(report) or "", paper_id(main) or "") for report, main in rows)
    further = {report for report, main in links if report != main}
    # Merges, and the work of two copies, can chain links.
    studies = (group for group in connected(links) if len(group) > 1)
    return sorted(sorted(group, key=lambda paper: (paper in further, paper)) for group in studies)
