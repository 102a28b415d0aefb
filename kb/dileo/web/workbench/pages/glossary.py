"""Building the glossary from the definitions found in papers."""

from starlette.responses import Response

from dileo.model.errors import ConflictError
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get, post, redirect


def glossary(visit: Visit) -> Response:
    """The accepted entries."""
    entries = visit.study.glossary.entries()
    shown = visit.window(entries)
    return visit.page("glossary.html", entries=shown, total=len(entries))


def candidates(visit: Visit) -> Response:
    """The definitions in one paper, or in all that are not excluded, best first."""
    study = visit.study
    ids = visit.values("paper") or sorted(set(study.papers.ids()) - study.screening.excluded())
    entries = study.glossary.candidates(ids)
    shown = visit.window(entries)
    return visit.page(
        "definitions.html",
        entries=shown,
        searched=ids,
        papers=study.papers.get_many({entry.paper for entry in shown if entry.paper}),
        total=len(entries),
    )


def change(visit: Visit) -> Response:
    part, id, action = visit.study.glossary, visit.value("id"), visit.value("action")
    term, text = visit.value("term").strip(), " ".join(visit.value("text").split())
    with visit.study.session():
        _refuse_if_reworded(visit, id, wanted=None if action == "reject" else (term, text))
        if action == "reject":
            part.reject([id])
        elif action == "add":
            part.add(term, text)
        else:
            part.edit(id, term=term, text=text)
    return redirect(visit.here(), f"{'Left out' if action == 'reject' else 'Saved'} “{term}”.")


def _refuse_if_reworded(visit: Visit, id: str, wanted: tuple[str, str] | None) -> None:
    known = [(visit.value("old_term"), visit.value("old_text")), wanted or ("", "")]
    seen = [(term.split(), text.split()) for term, text in known]
    for entry in visit.study.glossary.entries():
        if entry.id == id and (entry.term.split(), entry.text.split()) not in seen:
            raise ConflictError(
                f"someone has changed this entry meanwhile, to “{entry.term}: {entry.text}”"
            )


routes = [
    get("/glossary", glossary, Who.UNBLINDED),
    post("/glossary", change),
    get("/glossary/candidates", candidates, Who.UNBLINDED),
    post("/glossary/candidates", change),
]
