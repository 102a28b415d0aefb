"""All papers, or those behind a count, with a search and filters that stay within them."""

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.web.permissions import Who
from dileo.web.workbench.paper_status import statuses
from dileo.web.workbench.visit import PAGE_SIZE, Visit, get

_NEAREST = 100  # by meaning every paper has a rank, and only the first are of use


def papers(visit: Visit) -> Response:
    study = visit.study
    chosen = visit.lists.get(visit.value("list")) if visit.value("list") else None
    text, classes = visit.value("q").strip(), [] if visit.blind else visit.values("class")
    since, until = visit.number("since"), visit.number("until")
    with study.session():
        years = {paper.id: paper.year or 0 for paper in study.papers.list(["year"])}
        columns = statuses(study, visit.name if visit.blind else None)
    selected = years.keys() & chosen.ids if chosen else years.keys()

    # New words take the place of a paper to be like. Only a computer with a model can do either.
    like = None if text else visit.value("like") or None
    meaning = bool(text and visit.value("meaning"))
    if (like or meaning) and not study.embeddings.model:
        raise DileoError("search by meaning is turned off for this study")
    if text or classes or like:
        found = study.search.ids(text, meaning=meaning, like=like, classes=classes)
        ids = [id for id in found if id in selected]
    else:
        ids = sorted(selected, key=lambda id: (-years[id], id))
    if since or until:
        ids = [id for id in ids if (since or 1) <= years[id] <= (until or years[id])]
    for name, column in columns.items():
        if word := visit.value(name):
            ids = [id for id in ids if column.of(id) == word]
    if meaning or like:
        ids = ids[:_NEAREST]

    window = visit.window(ids)
    known = study.papers.get_many(window)
    hits = []
    if text or like:
        hits = study.search.find(text, meaning=meaning, like=like, papers=window, limit=PAGE_SIZE)
    return visit.page(
        "papers.html",
        papers=[known[id] for id in window if id in known],
        hits={hit.paper: hit for hit in hits},
        total=len(ids),
        selected=len(selected),
        chosen=chosen,
        like=study.papers.get(like) if like else None,
        nearest=bool(meaning or like),
        columns=columns,
        filtered=any(map(visit.value, ("q", "like", "class", "since", "until", *columns))),
    )


routes = [get("/papers", papers, Who.CODERS)]
