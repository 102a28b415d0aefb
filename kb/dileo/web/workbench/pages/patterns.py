"""Mining, and a run's patterns, report and write-up."""

import io
import zipfile
from pathlib import Path

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.report import report_html
from dileo.report.publishing.writeup import write_up_files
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
        return visit.page("patterns.html", job=job, busy=True, run=None, runs=[], last=job.settings)
    runs = study.runs.list()
    run = study.runs.get(visit.value("run")) if visit.value("run") else next(iter(runs), None)
    error, job.error = job.error, None  # it is about one attempt, and is shown once
    last = run.settings if run and not error else job.settings
    return visit.page(
        "patterns.html", job=job, busy=False, run=run, runs=runs, last=last, error=error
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
        bookkeeping=bool(visit.value("bookkeeping")),
    )
    return redirect("/patterns")


def report(visit: Visit) -> Response:
    run = visit.study.runs.get(visit.value("run") or "latest")
    return _download("report.html", report_html(visit.study, run).encode(), "text/html")


def write_up(visit: Visit) -> Response:
    run = visit.study.runs.get(visit.value("run") or "latest")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in write_up_files(visit.study, run).items():
            archive.writestr(name, data)
    return _download("write-up.zip", packed.getvalue(), "application/zip")


def _download(name: str, content: bytes, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)


routes = [
    get("/patterns", patterns, Who.UNBLINDED),
    post("/patterns", mine),
    get("/patterns/report", report, Who.UNBLINDED),
    get("/patterns/write-up", write_up, Who.UNBLINDED),
]
