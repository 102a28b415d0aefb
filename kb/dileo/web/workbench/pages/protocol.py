"""The protocol: criteria, reasons, words to highlight, raters and searches."""

import datetime
import hashlib

from starlette.responses import Response

from dileo.model.errors import ConflictError, DileoError
from dileo.review.protocol import STAGES, Search
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get, post, redirect


def protocol(visit: Visit) -> Response:
    by_paper = visit.study.papers.origins.files() if visit.is_owner else {}
    files = sorted({file for found in by_paper.values() for file in found})
    return visit.page("protocol.html", plan=visit.study.protocol.get(), files=files, key=_key)


def save_lists(visit: Visit) -> Response:
    """What someone else has added or removed since the page opened stays so."""
    part, merged = visit.study.protocol, {}
    with visit.study.session():
        for kind, now in part.get().texts().items():
            if kind in visit.form:
                old, new = (_lines(visit.value(name)) for name in (f"old_{kind}", kind))
                merged[kind] = [text for text in new if text in now or text not in old]
                merged[kind] += [text for text in now if text not in old + new]
        part.replace(merged)
    return redirect("/protocol", "Saved.")


def _lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def save_raters(visit: Visit) -> Response:
    part, shares = visit.study.protocol, {}
    for stage in (stage for stage in STAGES if stage in visit.form):
        choice = visit.value(stage)
        shares[stage] = _share(visit, stage) if choice == "share" else {"1": 0, "2": 1}.get(choice)
    with visit.study.session():
        for stage, share in shares.items():
            if share is None:
                part.unset_raters(stage)
            else:
                part.set_raters(1, stage, cross_check=share)
    return redirect("/protocol", "Saved.")


def _share(visit: Visit, stage: str) -> float:
    try:
        if 0 < (percent := float(visit.value(f"{stage} percent"))) <= 100:
            return percent / 100
    except ValueError:
        pass
    raise DileoError("the share to cross-check is above 0 and at most 100 percent")


def save_search(visit: Visit) -> Response:
    part, asked = visit.study.protocol, visit.value("search")
    try:
        date = datetime.date.fromisoformat(visit.value("date")) if visit.value("date") else None
    except ValueError:
        raise DileoError("write the date as in 2024-05-31") from None
    with visit.study.session():
        old = next((each for each in part.get().searches if _key(each) == asked), None)
        if asked and not old:
            raise ConflictError("someone has changed or removed this search meanwhile")
        if old and visit.value("remove"):
            part.remove_search(old)
            return redirect("/protocol", f"Removed the search of {old.database}.")
        query = "\n".join(visit.value("query").strip().splitlines()) or None
        files, other = visit.values("file"), bool(visit.value("other"))
        part.add_search(visit.value("database"), query, date, files, other=other, replacing=old)
    return redirect("/protocol", "Saved.")


def _key(search: Search) -> str:
    return hashlib.sha256(repr(search).encode()).hexdigest()[:16]


routes = [
    get("/protocol", protocol, Who.CODERS),
    post("/protocol/lists", save_lists),
    post("/protocol/raters", save_raters),
    post("/protocol/search", save_search),
]
