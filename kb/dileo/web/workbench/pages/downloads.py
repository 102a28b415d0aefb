"""The report, the write-up, the table of studies and the exports, as files to download."""

import io
import mimetypes
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

from starlette.responses import Response

from dileo.analysis.runs.model import Run
from dileo.model.errors import DileoError
from dileo.report import report_html, write_studies
from dileo.report.publishing.writeup import write_up_files
from dileo.study import Study
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get

Writer = Callable[[Study, Path], object]

_RESULTS: dict[str, Writer] = {
    "studies": write_studies,
    "codebook": lambda study, path: study.engineering.write_codebook(path),
    "coding-sheet": lambda study, path: study.engineering.write_template(path),
}
_EXPORTS: dict[str, Writer] = {
    "papers": lambda study, path: study.export(path),
    "included": lambda study, path: study.export(path, included=True),
    "decisions": lambda study, path: study.export(path, decisions=True),
    "annotations": lambda study, path: study.export(path, annotations=True),
    "study": lambda study, path: study.export(path),
    "publication": lambda study, path: path.write_bytes(
        _zipped({file.name: file.read_bytes() for file in study.publish(path.with_suffix(""))})
    ),
}
FORMATS = {
    "studies": ("xlsx", "csv", "docx", "tex"),
    "codebook": ("html",),
    "coding-sheet": ("xlsx",),
    "papers": ("ris", "bib", "csv"),
    "included": ("ris", "bib", "csv"),
    "decisions": ("xlsx", "csv", "ris"),
    "annotations": ("xlsx", "csv"),
    "study": ("nq", "ttl"),
    "publication": ("zip",),
}


def page(visit: Visit) -> Response:
    return visit.page("downloads.html", runs=visit.study.runs.list(), formats=FORMATS)


def result(visit: Visit) -> Response:
    study, name = visit.study, visit.value("file")
    if name == "report.html":
        return download(name, report_html(study, _run(visit)).encode())
    if name == "write-up.zip":
        return download(name, _zipped(write_up_files(study, _run(visit))))
    return _written(visit, _RESULTS)


def export(visit: Visit) -> Response:
    return _written(visit, _EXPORTS)


def _run(visit: Visit) -> Run | None:
    runs, id = visit.study.runs, visit.value("run")
    return runs.get(id or "latest") if id != "none" and (id or len(runs)) else None


def _written(visit: Visit, writers: Mapping[str, Writer]) -> Response:
    name = visit.value("file")
    stem, _, suffix = name.partition(".")
    if stem not in writers or suffix not in FORMATS[stem]:
        raise DileoError(f"there is no file {name!r} to download")
    with tempfile.TemporaryDirectory() as folder:
        writers[stem](visit.study, path := Path(folder, name))
        return download(name, path.read_bytes())


def _zipped(contents: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return packed.getvalue()


def download(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return Response(content, headers=headers, media_type=media_type)


routes = [
    get("/report", page, Who.UNBLINDED),
    get("/report/download", result, Who.UNBLINDED),
    get("/report/export", export),
]
