"""Pairs of papers that look alike, side by side, to be merged, linked or kept apart."""

from starlette.responses import Response

from dileo.model.errors import ConflictError, DileoError
from dileo.model.prose import counted
from dileo.model.records import Paper
from dileo.review.duplicates.similarity import Duplicate
from dileo.web.workbench.paper_form import LABELS, as_text
from dileo.web.workbench.paper_status import statuses
from dileo.web.workbench.visit import Visit, get, post, redirect

_PAIRS = 10  # on a page


def review(visit: Visit) -> Response:
    study = visit.study
    paper = study.papers.get(visit.value("paper")) if visit.value("paper") else None
    if paper and (text := visit.value("other").strip()):
        pairs = [Duplicate(paper, other, 0, "", False, "") for other in _named(visit, text, paper)]
    else:
        pairs = study.papers.duplicates.list()
        pairs = [p for p in pairs if not paper or paper.id in (p.first.id, p.second.id)]
    shown = visit.window(pairs, _PAIRS)
    merged = study.papers.duplicates.merged()
    papers = study.papers.get_many(p.id for pair in shown for p in (pair.first, pair.second))
    return visit.page(
        "duplicates.html",
        pairs=[pair for pair in shown if {pair.first.id, pair.second.id} <= papers.keys()],
        total=len(pairs),
        step=_PAIRS,
        certain=0 if paper else sum(pair.certain for pair in pairs),
        paper=paper,
        texts={id: as_text(each) for id, each in papers.items()},
        labels=LABELS,
        columns=statuses(study, None),
        kept={merge.kept for merge in merged},
        linked={id for reports in study.papers.duplicates.linked() for id in reports},
    )


def _named(visit: Visit, text: str, paper: Paper) -> list[Paper]:
    papers = visit.study.papers
    ids = papers.resolve([text]) if text in papers else visit.study.search.ids(text)
    found = papers.get_many(ids := [id for id in ids if id != paper.id][:_PAIRS])
    return [found[id] for id in ids if id in found]


def decide(visit: Visit) -> Response:
    duplicates, pair = visit.study.papers.duplicates, (visit.value("one"), visit.value("other"))
    action, _, side = visit.value("decision").partition(" ")
    main, rest = pair[::-1] if side == "other" else pair
    with visit.study.session():
        if visit.study.papers.existing(pair) != set(pair):
            raise ConflictError("one of these has been merged or removed; reload the page")
        if action == "merge":
            duplicates.merge(main, rest, visit.name)
        elif action == "link":
            duplicates.link(main, rest, by=visit.name)
        elif action == "dismiss":
            duplicates.dismiss(main, rest, visit.name)
        else:
            raise DileoError("choose whether to merge the two, link them or keep them apart")
    done = {"merge": "Merged", "link": "Linked as one study", "dismiss": "Kept apart"}[action]
    start = f"?from={visit.offset}" if visit.offset else ""
    return redirect(f"/duplicates{start}", f"{done}. History can undo that.")


def merge_certain(visit: Visit) -> Response:
    duplicates = visit.study.papers.duplicates
    notice = f"Merged {counted(len(duplicates.merge_certain(visit.name)), 'duplicate')}."
    if duplicates.waiting().certain:
        notice += " The other certain pairs differ in a rater’s decision or in their full texts."
    return redirect("/duplicates", notice)


def unlink(visit: Visit) -> Response:
    visit.study.papers.duplicates.unlink(visit.value("paper"), visit.name)
    return redirect("/duplicates", "It is a study of its own again.")


routes = [
    get("/duplicates", review),
    post("/duplicates", decide),
    post("/duplicates/certain", merge_certain),
    post("/duplicates/unlink", unlink),
]
