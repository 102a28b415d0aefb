"""All papers, or those behind a count, with a search and filters that stay within them."""

from starlette.responses import Response

from dileo.web.permissions import Who
from dileo.web.workbench.paper_status import statuses
from dileo.web.workbench.visit import PAGE_SIZE, Visit, get


def papers(visit: Visit) -> Response:
    study = visit.study
    chosen = visit.lists.get(visit.value("list")) if visit.value("list") else None
    text, classes = visit.value("q").strip(), [] if visit.blind else visit.values("class")
    since, until = visit.number("since"), visit.number("until")
    with study.session():
        years = {paper.id: paper.year or 0 for paper in study.papers.list(["year"])}
        columns = statuses(study, visit.name if visit.blind else None)
    selected = years.keys() & chosen.ids if chosen else years.keys()

    if text or classes:
        ids = [id for id in study.search.ids(text, classes=classes) if id in selected]
    else:
        ids = sorted(selected, key=lambda id: (-years[id], id))
    if since or until:
        ids = [id for id in ids if (since or 1) <= years[id] <= (until or years[id])]
    for name, column in columns.items():
        if word := visit.value(name):
            ids = [id for id in ids if column.of(id) == word]

    window = visit.window(ids)
    known = study.papers.get_many(window)
    hits = study.search.find(text, papers=window, limit=PAGE_SIZE) if text else []
    return visit.page(
        "papers.html",
        papers=[known[id] for id in window if id in known],
        hits={hit.paper: hit for hit in hits},
        total=len(ids),
        selected=len(selected),
        chosen=chosen,
        columns=columns,
        filtered=any(map(visit.value, ("q", "class", "since", "until", *columns))),
    )


routes = [get("/papers", papers, Who.CODERS)]
