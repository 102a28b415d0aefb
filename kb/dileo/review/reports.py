"""Papers that report one study, such as a preprint and its article."""

from dileo.core.store.database import Database
from dileo.corpus.origins import GRAPH
from dileo.model import terms
from dileo.model.vocabulary import paper_id


def linked_reports(db: Database) -> list[list[str]]:
    """The reports of each study that has several, the main one first."""
    pattern = terms.in_graph(GRAPH, "?link ds:paper ?report ; ds:sameStudyAs ?main")
    rows = db.select(f"SELECT ?report ?main {{ {pattern} }}")
    links = sorted((paper_id(report) or "", paper_id(main) or "") for report, main in rows)
    further = {report for report, main in links if report != main}
    groups: dict[str, frozenset[str]] = {}
    for link in links:  # merges, and the work of two copies, can chain links
        joined = frozenset(link).union(*(groups.get(paper, ()) for paper in link))
        groups.update(dict.fromkeys(joined, joined))
    studies = (group for group in set(groups.values()) if len(group) > 1)
    return sorted(sorted(group, key=lambda paper: (paper in further, paper)) for group in studies)
