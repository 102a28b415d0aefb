"""Mining, and a run's findings."""

from pathlib import Path

from starlette.responses import Response

from dileo.analysis.runs.model import Run, Settings
from dileo.model.errors import DileoError
from dileo.report import contents, narrative
from dileo.report.pattern_papers import PatternPapers
from dileo.web.permissions import Who
from dileo.web.workbench.mining_job import MiningJob
from dileo.web.workbench.visit import Visit, get, post, redirect

_CHOICES = {"method": ("stable", "paper"), "features": ("classes", "links")}
_jobs: dict[Path, MiningJob] = {}


def _job(visit: Visit) -> MiningJob:
    return _jobs.setdefault(visit.study.folder, MiningJob())


def patterns(visit: Visit) -> Response:
    study, job = visit.study, _job(visit)
    if job.busy:
        return visit.page("patterns.html", job=job, busy=True, run=None, last=job.settings)
    runs = study.runs.list()
    run = study.runs.get(visit.value("run")) if visit.value("run") else next(iter(runs), None)
    error = job.error(study.revision())
    last = (job.settings if error or not run else run.settings) or Settings()
    shown = {"job": job, "busy": False, "run": run, "runs": runs, "last": last, "error": error}
    if not run:
        return visit.page("patterns.html", 200, **shown)
    coded = None if run.stale else study.insights.coded()
    return visit.page(
        "patterns.html",
        200,
        **shown,
        behind=PatternPapers(run, study.runs.input(run), study.insights.names, visit.lists),
        stale=_why_stale(visit, run) if run.stale else "",
        coded=coded,
        by_year=contents.pattern_trends(run, coded) if coded else [],
        papers=coded.papers if coded else {},
    )


def _why_stale(visit: Visit, run: Run) -> str:
    if (now := len(visit.study.screening.excluded())) == run.excluded:
        return f"{narrative.STALE} Mine again."
    return (
        f"This run is stale: screening left out {run.excluded:,} when it was mined, "
        f"and now leaves out {now:,}. Mine again."
    )


def mine(visit: Visit) -> Response:
    choices = {key: visit.value(key) or allowed[0] for key, allowed in _CHOICES.items()}
    for key, allowed in _CHOICES.items():
        if choices[key] not in allowed:
            raise DileoError(f"{key} must be {' or '.join(allowed)}")
    _job(visit).start(
        visit.study,
        **choices,
        k=visit.number("k"),
        seed=visit.number("seed") or 0,
        min_papers=visit.number("min_papers") or 1,
        bookkeeping=bool(visit.value("bookkeeping")),
    )
    return redirect("/patterns")


def delete(visit: Visit) -> Response:
    visit.study.runs.delete(visit.value("run"))
    return redirect("/patterns", "Deleted the run.")


routes = [
    get("/patterns", patterns, Who.UNBLINDED),
    post("/patterns", mine),
    post("/patterns/delete", delete),
]
