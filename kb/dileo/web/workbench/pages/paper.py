"""One paper: all that the study knows of it, and adding, correcting and removing it."""

from dataclasses import replace

from starlette.responses import Response

from dileo.model.errors import ConflictError, DileoError
from dileo.model.fields import shown as shown_value
from dileo.model.records import Paper
from dileo.readers.bibliographies.entries import invented_id
from dileo.report.narrative import citation
from dileo.web.permissions import Who
from dileo.web.workbench.coding_form import in_words
from dileo.web.workbench.paper_form import LABELS, as_text, parsed, tidied
from dileo.web.workbench.paper_status import statuses
from dileo.web.workbench.visit import Visit, get, post, redirect, url


def show(visit: Visit) -> Response:
    study, own = visit.study, visit.name if visit.blind else None
    with study.session():
        paper = study.papers.get(visit.value("paper"))
        codings = {
            coder: (sorted(found, key=repr), study.codings.quotes(coder, [paper.id]))
            for coder in ([own] if own else [None, *study.codings.coders()])
            if (found := study.codings.statements([paper.id], coder).get(paper.id))
        }
        decisions = study.screening.decisions(paper.id, own)
        columns = statuses(study, own)
        documents = study.documents.list([paper.id])
        linked = next((ids for ids in study.papers.duplicates.linked() if paper.id in ids), [])
        reports = study.papers.get_many(linked)
    pairs = study.papers.duplicates.list() if visit.may("/duplicates") else []
    alike = [p.first for p in pairs if p.second.id == paper.id]
    alike += (p.second for p in pairs if p.first.id == paper.id)
    return visit.page(
        "paper.html",
        paper=paper,
        details={LABELS[name]: text for name, text in as_text(paper).items() if text},
        columns=columns,
        decisions=decisions,
        codings=codings,
        in_words=in_words,
        typed=shown_value,
        documents=documents,
        reports=[reports[id] for id in linked if id in reports],
        alike=alike,
    )


def form(visit: Visit) -> Response:
    paper = visit.study.papers.get(visit.value("paper")) if visit.value("paper") else None
    return visit.page(
        "paper/edit.html", paper=paper, texts=as_text(paper or Paper("")), labels=LABELS
    )


def save(visit: Visit) -> Response:
    """Only what was edited is written, so that two people can correct different details."""
    typed = {name: tidied(name, visit.value(name)) for name in LABELS}
    if not visit.value("paper"):
        return _add(visit, Paper("", **{name: parsed(name, text) for name, text in typed.items()}))
    shown = {name: tidied(name, visit.value(f"old_{name}")) for name in LABELS}
    edited = {name: parsed(name, text) for name, text in typed.items() if text != shown[name]}
    with visit.study.session():
        paper = visit.study.papers.get(visit.value("paper"))
        for name, now in as_text(paper).items():
            if name in edited and now not in (shown[name], typed[name]):
                raise ConflictError(
                    f"someone has changed “{LABELS[name]}” to “{now}” meanwhile; "
                    "to replace that, reload the page and save again"
                )
        visit.study.papers.correct(paper.id, **edited)
    return redirect(url("/paper", paper=paper.id), "Saved." if edited else "Nothing was edited.")


def _add(visit: Visit, paper: Paper) -> Response:
    if not paper.title:
        raise DileoError("a paper needs a title")
    papers, id = visit.study.papers, invented_id(paper)
    with visit.study.session():
        for name in filter(None, (paper.doi, id)):
            if name in papers:
                raise DileoError(
                    f"the study has this paper already, as “{_name(papers.get(name))}”"
                )
        papers.add(replace(paper, id=id))
    return redirect(url("/paper", paper=id), "Added.")


def remove(visit: Visit) -> Response:
    with visit.study.session():
        paper = visit.study.papers.get(visit.value("paper"))
        visit.study.papers.remove(paper.id)
    return redirect("/papers", f"Removed “{_name(paper)[:120]}”. History can undo that.")


def _name(paper: Paper) -> str:
    return paper.title or citation(paper)


routes = [
    get("/paper", show, Who.CODERS),
    get("/paper/edit", form),
    post("/paper/edit", save),
    post("/paper/remove", remove),
]
