"""Settling what coders disagree on."""

from collections.abc import Mapping, Sequence

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.model.prose import counted
from dileo.model.statements import as_cells
from dileo.report.narrative import citation
from dileo.review.adjudication import Comparison, Difference
from dileo.review.adjudication.comparison import fingerprint
from dileo.review.codings.resolver import with_ends
from dileo.review.people import is_model
from dileo.web.workbench.visit import Visit, get, post, redirect, url

_OWNER = "owner"  # who adjudicates before choosing a name


def adjudicate(visit: Visit) -> Response:
    study = visit.study
    if paper := visit.value("paper"):
        return _side_by_side(visit, study.adjudication.compare(paper))
    with study.session():
        waiting, settled = study.adjudication.waiting(), sorted(study.adjudication.settled())
        differing = {paper: found for paper, found in waiting.items() if found}
        listed = visit.window(settled if visit.value("settled") else list(differing))
        return visit.page(
            "adjudicate.html",
            differing=differing,
            agreed=waiting.keys() - differing.keys(),
            corrected=_corrected(differing),
            alone=_unaccepted(visit),
            screened=study.screening.status(),
            settled=settled,
            sampled=study.adjudication.sampled(),
            listed=listed,
            papers=study.papers.get_many(listed),
            is_model=is_model,
        )


def _unaccepted(visit: Visit) -> dict[str, set[str]]:
    """A blind coder may have coded papers that screening then excluded."""
    status = visit.study.screening.status()
    alone = {
        coder: {paper for paper in papers if status.get(paper) != "excluded"}
        for coder, papers in visit.study.adjudication.unaccepted().items()
    }
    return {coder: papers for coder, papers in alone.items() if papers}


def _corrected(waiting: Mapping[str, Sequence[Difference]]) -> dict[str, list[str]]:
    """By coder, the papers that only they have coded, and have changed since."""
    found: dict[str, list[str]] = {}
    for paper, differences in waiting.items():
        coders = differences[0].coded_by + differences[0].missed_by if differences else ()
        if len(coders) == 1 and any(each.changed_by for each in differences):
            found.setdefault(coders[0], []).append(paper)
    return found


def _side_by_side(visit: Visit, found: Comparison, *, overtaken: bool = False) -> Response:
    kept = found.accepted if found.seen else found.accepted | found.shared
    ticked = {fingerprint(each) for each in kept}
    if overtaken:  # what they ticked and unticked, on top of how it stands now
        before, chosen = set(visit.value("old_ticks").split()), set(visit.values("keep"))
        ticked = (ticked - (before - chosen)) | (chosen - before)
    return visit.page(
        "side_by_side.html",
        409 if overtaken else 200,
        paper=visit.study.papers.get(found.paper),
        full_text=visit.full_text(found.paper),
        found=found,
        others=found.differences(found.everything - found.open),
        stored_ticks=sorted(map(fingerprint, kept)),
        ticked=ticked,
        fields=visit.study.codings.fields(),
        cells=as_cells,
        key=fingerprint,
        ends=lambda each: sorted(map(fingerprint, with_ends(each) - {each})),
    )


def changed(visit: Visit) -> Response:
    now = visit.study.adjudication.compare(visit.value("paper")).version
    return visit.page("adjudicate_changed.html", changed=now != visit.value("version"))


def settle(visit: Visit) -> Response:
    study, ticked = visit.study, set(visit.values("keep"))
    with study.session():
        found = study.adjudication.compare(visit.value("paper"))
        keep = {each for each in found.everything if fingerprint(each) in ticked}
        if found.waits or keep != found.accepted:  # otherwise it is already as they want it
            if found.version != visit.value("version"):
                return _side_by_side(visit, found, overtaken=True)
            drop = found.everything - keep
            study.adjudication.adjudicate(found.paper, keep, visit.name or _OWNER, drop)
        waiting = study.adjudication.waiting()
    following = next((other for other in waiting if waiting[other] and other > found.paper), None)
    notice = f"Settled {citation(study.papers.get(found.paper))}."
    return redirect(url("/adjudicate", paper=following), notice)


def match_groups(visit: Visit) -> Response:
    adjudication, paper = visit.study.adjudication, visit.value("paper")
    columns = (list(map(str, visit.form.getlist(key))) for key in ("coder", "group", "name"))
    names = {(coder or None, group): name for coder, group, name in zip(*columns, strict=False)}
    adjudication.match_groups(paper, names, visit.name or _OWNER)
    return redirect(url("/adjudicate", paper=paper), "The groups are compared under these names.")


def accept(visit: Visit) -> Response:
    """Take the codings on which all agree, those of one coder alone, or that coder's changes."""
    adjudication, by = visit.study.adjudication, visit.name or _OWNER
    with visit.study.session():
        if coder := visit.value("coder"):
            papers = adjudication.accept(coder, _unaccepted(visit).get(coder, ()), by=by)
        elif coder := visit.value("corrections"):
            corrected = _corrected(adjudication.waiting()).get(coder, ())
            papers, _ = adjudication.settle(by, corrected, prefer=coder)
        else:
            papers, _ = adjudication.settle(by)
    notice = f"Accepted {counted(len(papers), 'coding')}." if papers else "None was left to accept."
    return redirect("/adjudicate", notice)


def sample(visit: Visit) -> Response:
    if (size := visit.number("size")) is None:
        raise DileoError("say how many papers to draw")
    visit.study.adjudication.sample(size, visit.number("seed") or 0)
    return redirect("/adjudicate", "Drew the sample. Each coder is given its papers first.")


routes = [
    get("/adjudicate", adjudicate),
    post("/adjudicate", settle),
    get("/adjudicate/changed", changed),
    post("/adjudicate/groups", match_groups),
    post("/adjudicate/accept", accept),
    post("/adjudicate/sample", sample),
]
