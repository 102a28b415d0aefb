"""All papers, those of a search, or those of a pattern."""

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.web.permissions import Who
from dileo.web.workbench.visit import PAGE_SIZE, Visit, get


def papers(visit: Visit) -> Response:
    study = visit.study
    text, classes = visit.value("q").strip(), visit.values("class")
    years = visit.number("since"), visit.number("until")
    hits, total = {}, None
    if text or classes or any(years):
        found = study.search.find(
            text, classes=classes, years=years, limit=PAGE_SIZE + 1, offset=visit.offset
        )
        hits = {hit.paper: hit for hit in found[:PAGE_SIZE]}
        ids, more = list(hits), len(found) > PAGE_SIZE
    else:
        of_a_run = visit.value("pattern") or visit.value("association")
        every = _members(visit) if of_a_run else sorted(study.papers.ids())
        ids, total = list(visit.window(every)), len(every)
        more = visit.offset + PAGE_SIZE < total
    known = study.papers.get_many(ids)
    shown = [known[id] for id in ids if id in known]
    return visit.page("papers.html", papers=shown, hits=hits, total=total, more=more)


def _members(visit: Visit) -> list[str]:
    run = visit.study.runs.get(visit.value("run") or "latest")
    if number := visit.number("association"):
        if not 0 < number <= len(run.associations):
            raise DileoError(f"run {run.id} has no association {number}")
        return list(run.associations[number - 1].papers)
    for pattern in run.groups:
        if pattern.number == visit.number("pattern"):
            return list(pattern.papers)
    raise DileoError(f"run {run.id} has no pattern {visit.value('pattern')}")


routes = [get("/papers", papers, Who.CODERS)]
