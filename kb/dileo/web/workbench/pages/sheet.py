"""Checking and correcting how an uploaded sheet is read, and then importing it."""

from __future__ import annotations

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.responses import Response

from dileo.analysis.insights.names import Names
from dileo.model import files
from dileo.model.errors import DileoError, InvalidDataError, has_errors
from dileo.model.prose import some
from dileo.web.workbench.advice import without_commands
from dileo.web.workbench.pages.overview import overview_page
from dileo.web.workbench.uploads import Outcome, for_the_page
from dileo.web.workbench.visit import Visit, get, post, redirect, url
from dileo.web.workbench.waiting_sheets import WaitingSheet, WaitingSheets

if TYPE_CHECKING:
    from dileo.exchange.sheet_preview import Preview
    from dileo.sheets import Mapping

_GONE = "That sheet has been imported or discarded."
_UNKNOWN_SHOWN = 100


def _waiting(visit: Visit) -> WaitingSheet | None:
    return WaitingSheets(visit.study.workspace.cache).get(visit.value("upload"))


def _preview(visit: Visit, waiting: WaitingSheet, new_scheme: bool | None) -> Preview | None:
    mapping = waiting.mapping(new_scheme=bool(new_scheme))
    if new_scheme is None and not mapping and waiting.mapping(new_scheme=True):
        return _preview(visit, waiting, True)
    new_scheme = False if new_scheme is None and mapping else new_scheme
    return visit.study.sheets.preview(waiting.path, mapping, new_scheme=new_scheme)


def _asked(visit: Visit) -> bool | None:
    return {"sheet": True, "study": False}.get(visit.value("scheme"))


def check(visit: Visit) -> Response:
    from dileo.sheets.mapping_file import mapping_text
    from dileo.sheets.ontology_matching import Matcher
    from dileo.web.workbench import mapping_form

    if not (waiting := _waiting(visit)):
        return redirect("/", _GONE)
    preview = _preview(visit, waiting, _asked(visit))
    if preview is None:
        return visit.page("sheet.html", waiting=waiting, preview=None)
    mapping, sheet, batch = preview.mapping, preview.sheet, preview.batch
    coded = {(a.paper, name) for a, *_ in batch.annotations for name in (a.subject, a.object)}
    titles = {row.paper.id: row.paper.title for row in batch.papers}
    titles |= dict.fromkeys(sorted(batch.coded_papers() - titles.keys()))
    return visit.page(
        "sheet.html",
        waiting=waiting,
        preview=preview,
        form=mapping_form,
        columns=mapping_form.columns(mapping, preview.tables) if mapping else [],
        text=mapping_text(mapping, {}, {}) if mapping else "",
        corrected=bool(waiting.mapping(new_scheme=preview.new_scheme)),
        problems=for_the_page(batch.problems, _paths(waiting, preview)),
        failed=has_errors(batch.problems),
        titles=titles,
        scheme=Names(sheet.ontology) if sheet else None,
        uses=Counter(name for _, name in coded),
        facet_named=Matcher(visit.study.ontology).facet,
        unknown=sheet.unknown[:_UNKNOWN_SHOWN] if sheet and mapping else [],
    )


def correct(visit: Visit) -> Response:
    """Keep the form's corrections; with `action=import`, go on to import the sheet."""
    if not (waiting := _waiting(visit)):
        return redirect("/", _GONE)
    new_scheme, action = bool(_asked(visit)), visit.value("action")
    path = waiting.mapping_path(new_scheme=new_scheme)
    if action == "discard":
        waiting.discard()
        return redirect("/", f"Discarded {waiting.path.name}.")
    if action == "reset":
        path.unlink(missing_ok=True)
    elif action == "text":
        files.write_text(path, _checked(visit.value("mapping")))
    elif (preview := _preview(visit, waiting, new_scheme)) and preview.mapping:
        from dileo.sheets.mapping_file import mapping_text

        mapping = _corrected(visit, waiting, preview, preview.mapping)
        if mapping != preview.mapping or action == "check":
            files.write_text(path, mapping_text(mapping, {}, {}))
    wanted = visit.value("add_rest") or "add" in visit.form.values()
    added = _grow_scheme(visit, waiting) if wanted and action in ("check", "import") else []
    notice = f"Added {some(added)} to the scheme." if added else ""
    if action == "import":
        try:
            return _import(visit, waiting, new_scheme)
        except DileoError as error:
            if not added:
                raise
            notice += f" The sheet is not imported yet: {without_commands(str(error))}"
    kept = {name: visit.value(name) for name in ("upload", "scheme", "coder")}
    return redirect(url("/sheet", **kept), notice)


def _checked(text: str) -> str:
    from dileo.sheets.mapping_file import read_mapping

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "mapping")).write_bytes(text.encode())
        try:
            read_mapping(path)
        except DileoError as error:
            raise DileoError(str(error).replace(str(path), "the mapping")) from error
    return text


def _corrected(visit: Visit, waiting: WaitingSheet, preview: Preview, old: Mapping) -> Mapping:
    from dileo.web.workbench import mapping_form

    def field(name: str) -> str | None:
        return value if isinstance(value := visit.form.get(name), str) else None

    if not visit.value("layout"):  # the form was not sent
        return old
    worksheets, transposed = visit.values("worksheet"), visit.value("layout") == "columns"
    if set(worksheets) != set(old.worksheets) or transposed != old.transposed:
        if visit.value("action") == "import":
            raise DileoError("the columns are now others; read the sheet again before importing")
        return visit.study.sheets.propose(
            waiting.path, worksheets, transposed=transposed, new_scheme=preview.new_scheme
        )
    mapping = mapping_form.edited(old, mapping_form.columns(old, preview.tables), field)
    fixes = preview.sheet.fixes if preview.sheet else {}
    offered = {typed: [meant] for typed, meant in fixes.items()} | old.rename
    rename = {typed: offered[typed] for typed in visit.values("rename") if typed in offered}
    if typed := visit.value("typed").strip():
        if not (meant := visit.value("meant").strip()):
            raise DileoError(f"say what “{typed}” is to be read as")
        rename[typed] = [meant]
    for facet, typed in preview.sheet.unknown if preview.sheet else ():
        choice, _, meant = visit.value(f"unknown:{facet}:{typed}").partition(" ")
        if choice == "as":
            rename[typed] = [meant]
    return replace(mapping, rename=rename)


def _grow_scheme(visit: Visit, waiting: WaitingSheet) -> list[str]:
    """Add the values that were chosen, and return their labels.

    The sheet is read again after each new facet, under which more values may be unknown.
    """
    from dileo.sheets.ontology_matching import Matcher

    added: list[str] = []
    preview, scheme = _preview(visit, waiting, False), visit.study.scheme
    for facet, typed in preview.sheet.unknown if preview and preview.sheet else ():
        if facet and (visit.value("add_rest") or visit.value(f"unknown:{facet}:{typed}") == "add"):
            matcher = Matcher(visit.study.ontology)
            if not (parent := matcher.facet(facet)):
                scheme.add(facet, None)
                return [*added, facet, *_grow_scheme(visit, waiting)]
            if not matcher.find(typed, parent):  # or another spelling has just been added
                scheme.add(typed, parent)
                added.append(typed)
    return added


def _import(visit: Visit, waiting: WaitingSheet, new_scheme: bool) -> Response:
    study, mapping = visit.study, waiting.mapping(new_scheme=new_scheme)
    coder, same = visit.value("coder").strip() or None, bool(visit.value("same_papers"))
    paths = [waiting.path, waiting.mapping_path(new_scheme=new_scheme)]
    try:
        if new_scheme:
            done = study.sheets.import_with_scheme(waiting.path, coder, mapping, same_papers=same)
        else:
            done = study.import_files(waiting.path, coder, mapping, same_papers=same)
    except DileoError as error:
        raise InvalidDataError(for_the_page(error, paths)) from error
    waiting.discard()
    problems = for_the_page([*done.problems, *done.warnings], paths)
    return overview_page(visit, Outcome(done, problems=problems))


def _paths(waiting: WaitingSheet, preview: Preview) -> list[Path]:
    return [waiting.path, waiting.mapping_path(new_scheme=preview.new_scheme)]


routes = [get("/sheet", check), post("/sheet", correct)]
