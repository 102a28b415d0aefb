"""Choosing a paper's keywords."""

from bisect import bisect_right

from starlette.responses import Response

from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get, post, redirect, url


def keywords(visit: Visit) -> Response:
    study = visit.study
    if not (paper := visit.value("paper")):
        ids = sorted(set(study.papers.ids()) - study.screening.excluded())
        if not ids:
            return visit.page("keywords.html", paper=None)
        following = ids[bisect_right(ids, visit.value("after")) % len(ids)]
        return redirect(url("/keywords", paper=following))
    text = study.documents.get(paper).text
    candidates = study.keywords.candidates(paper) if text else []
    return visit.page(
        "keywords.html",
        paper=study.papers.get(paper),
        text=text,
        candidates=candidates,
        places=[(keyword.start, keyword.end) for keyword in candidates],
        accepted=study.keywords.accepted(paper),
    )


def change(visit: Visit) -> Response:
    part, paper = visit.study.keywords, visit.value("paper")
    old, text = visit.value("old"), " ".join(visit.value("text").split())
    if visit.value("action") == "reject":
        part.reject(paper, [old])
        return redirect(url("/keywords", paper=paper), f"Left out “{old}”.")
    if not old:
        part.add(paper, [text])
    elif text == old:
        part.accept(paper, [old])
    else:
        part.edit(paper, old, text)
    return redirect(url("/keywords", paper=paper), f"Kept “{text}”.")


routes = [get("/keywords", keywords, Who.UNBLINDED), post("/keywords", change)]
