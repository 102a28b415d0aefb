"""Building the glossary from the definitions found in papers."""

from starlette.responses import Response

from dileo.web.workbench.visit import PAGE_SIZE, Visit, get, post, redirect, url

_PAPERS_SEARCHED = 25


def glossary(visit: Visit) -> Response:
    """The accepted entries."""
    entries = sorted(visit.study.glossary.entries(), key=lambda entry: entry.term.casefold())
    shown = entries[visit.offset : visit.offset + PAGE_SIZE]
    return visit.page("glossary.html", entries=shown, total=len(entries))


def candidates(visit: Visit) -> Response:
    """The definitions in one paper, or in the next few; reading every paper takes too long."""
    study = visit.study
    ids = visit.values("paper") or sorted(set(study.papers.ids()) - study.screening.excluded())
    searched = ids[visit.offset : visit.offset + _PAPERS_SEARCHED]
    return visit.page(
        "definitions.html",
        entries=study.glossary.candidates(searched),
        papers=study.papers.get_many(searched),
        total=len(ids),
        step=_PAPERS_SEARCHED,
    )


def change(visit: Visit) -> Response:
    part, id, action = visit.study.glossary, visit.value("id"), visit.value("action")
    term, text = visit.value("term").strip(), " ".join(visit.value("text").split())
    if action == "reject":
        part.reject([id])
    elif action == "add":
        part.add(term, text)
    else:
        part.edit(id, term=term, text=text)
    verb = {"reject": "Left out", "edit": "Saved"}.get(action, "Added")
    back = url(visit.request.url.path, paper=visit.value("paper"), **{"from": visit.offset or None})
    return redirect(back, f"{verb} “{term}”.")


routes = [
    get("/glossary", glossary),
    post("/glossary", change),
    get("/glossary/candidates", candidates),
    post("/glossary/candidates", change),
]
