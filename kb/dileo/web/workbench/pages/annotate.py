"""Annotating a paper: its text beside the classes, with suggestions and checks as you go."""

from collections.abc import Sequence, Set

from starlette.background import BackgroundTask
from starlette.responses import Response

from dileo.model.errors import ConflictError, ForbiddenError, InvalidDataError, Problem
from dileo.model.records import Annotation
from dileo.report.narrative import citation
from dileo.web.permissions import Who
from dileo.web.workbench.coding_form import CodingForm, class_trees, decode, encode, reading_order
from dileo.web.workbench.visit import Visit, get, post, redirect, url

_SUGGESTIONS = 6


def annotate(visit: Visit) -> Response:
    codings = visit.study.codings
    if not (paper := visit.value("paper")):
        waiting = _next_paper(visit)
        return redirect(url("/annotate", paper=waiting)) if waiting else visit.page("coded.html")
    with visit.study.session():
        version, stored = codings.version(paper, visit.coder), codings.get(paper, visit.coder)
    first_group = min((annotation.group or "" for annotation in stored), default="")
    asked = visit.request.query_params.get("group", first_group).strip()
    return _page(visit, CodingForm(paper, asked or None, version, stored, stored))


def _next_paper(visit: Visit) -> str | None:
    """Papers drawn for cross-checking, then included ones, going on from the paper just left."""
    study, after = visit.study, visit.value("after")
    with study.session():
        waiting = set(study.papers.ids()) - study.codings.coded(visit.coder)
        status, sampled = study.screening.status(), study.adjudication.sampled()

    def turn(paper: str) -> tuple[bool, ...]:
        return paper == after, paper not in sampled, status.get(paper) != "included", paper < after

    queue = (paper for paper in sorted(waiting) if status.get(paper) != "excluded")
    return min(queue, key=turn, default=None)


def _page(
    visit: Visit,
    form: CodingForm,
    status: int = 200,
    problems: Sequence[Problem] = (),
    overtaken: CodingForm | None = None,
) -> Response:
    study = visit.study
    return visit.page(
        "annotate.html",
        status,
        form=form,
        paper=study.papers.get(form.paper),
        full_text=visit.full_text(form.paper),
        trees=class_trees(study.insights.names, form.classes),
        problems=problems,
        theirs=_changes(overtaken.stored, form.stored) if overtaken else None,
        encode=encode,
    )


def _changes(old: Set[Annotation], new: Set[Annotation]) -> dict[str, list[Annotation]]:
    changes = {"added": new - old, "removed": old - new}
    return {verb: sorted(changed, key=reading_order) for verb, changed in changes.items()}


def _posted(visit: Visit) -> CodingForm:
    paper = visit.value("paper")
    stored = decode(paper, visit.values("stored"))
    form = CodingForm(paper, visit.value("group") or None, visit.value("version"), stored, stored)
    return form.with_choices(visit.values("class"), decode(paper, visit.values("link")))


def save(visit: Visit) -> Response:
    study, form = visit.study, _posted(visit)
    codings, paper, coder = study.codings, form.paper, visit.coder
    if visit.value("coder") != (coder or ""):
        raise ConflictError("you changed name or coding since this page opened; open it again")
    with study.session():
        try:
            codings.replace(paper, form.edited, coder, expected=form.version, by=visit.name)
        except InvalidDataError as error:
            return _page(visit, form, 422, error.problems)
        except ConflictError:
            merged = form.rebased(codings.version(paper, coder), codings.get(paper, coder))
            if merged.stored != form.edited:  # or the button was only pressed twice
                return _page(visit, merged, 409, overtaken=form)
    onward = url("/annotate", after=paper)
    stay = url("/annotate", paper=paper, group=form.group)
    notice = f"Saved {citation(study.papers.get(paper))}."
    return redirect(onward if visit.value("next") else stay, notice)


def links(visit: Visit) -> Response:
    return visit.page("annotate/links.html", form=_posted(visit), encode=encode)


def check(visit: Visit) -> Response:
    form = _posted(visit)
    problems = visit.study.codings.check(form.paper, form.edited, visit.coder)
    return visit.page("annotate/check.html", problems=problems, checked=bool(form.edited))


def changed(visit: Visit) -> Response:
    version = visit.study.codings.version(visit.value("paper"), visit.coder)
    return visit.page("annotate/changed.html", changed=version != visit.value("version"))


def suggestions(visit: Visit) -> Response:
    study = visit.study
    paper = study.papers.get(visit.value("paper"))
    if visit.coder and study.codings.get(paper.id):
        # They were learnt from this paper's accepted coding, and would give it away.
        return visit.page("annotate/withheld.html")
    found = study.suggestions.for_paper(paper.id, top=_SUGGESTIONS)
    ranges: dict[str, list[tuple[int, int]]] = {"title": [], "abstract": [], "document": []}
    for suggestion in found.classes:
        if evidence := suggestion.evidence:
            ranges[evidence.source].append((evidence.start, evidence.end))
    response = visit.page(
        "annotate/suggestions.html",
        paper=paper,
        full_text=visit.full_text(paper.id),
        ranges=ranges,
        suggestions=found,
        encode=encode,
    )
    if study.suggestions.stale:
        response.background = BackgroundTask(study.suggestions.fit)
    return response


def reject(visit: Visit) -> Response:
    if visit.coder:  # it would vanish for the other coders too, who are to judge it themselves
        raise ForbiddenError("a suggestion is rejected for everyone, so not from one's own coding")
    visit.study.suggestions.reject(decode(visit.value("paper"), visit.values("suggestion")))
    return suggestions(visit)


routes = [
    get("/annotate", annotate, Who.CODERS),
    post("/annotate", save, Who.CODERS),
    post("/annotate/links", links, Who.CODERS),
    post("/annotate/check", check, Who.CODERS),
    get("/annotate/changed", changed, Who.CODERS),
    get("/annotate/suggestions", suggestions, Who.CODERS),
    post("/annotate/reject", reject, Who.CODERS),
]
