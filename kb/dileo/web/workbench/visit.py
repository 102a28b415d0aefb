"""One request to the workbench: who asks, with what, and the ways to answer."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote, unquote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from dileo.model import limits
from dileo.model.errors import ConflictError, DileoError, InvalidDataError
from dileo.report.templating import environment
from dileo.web.permissions import Who, allow, required
from dileo.web.refusals import FAILURES, status_of
from dileo.web.workbench.advice import shown
from dileo.web.workbench.error_page import heading_and_advice
from dileo.web.workbench.marks import marked
from dileo.web.workbench.menu import MENU
from dileo.web.workbench.saved_lists import SavedLists
from dileo.web.workbench.submissions import REFUSAL_HEADER, Submissions

if TYPE_CHECKING:
    from dileo.study import Study

T = TypeVar("T")
PAGE_SIZE = 50
NAME_COOKIE, OWN_CODING_COOKIE, _NOTICE_COOKIE = "dileo-name", "dileo-own-coding", "dileo-notice"
_NOTICE_LENGTH = 300  # quoted, it must fit in a cookie
_LARGEST_NUMBER = 2**32 - 1
_FORM_FIELDS = 20_000


def url(path: str, **query: object) -> str:
    given = {key: value for key, value in query.items() if value not in (None, "", [], ())}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


_templates = environment(Path(__file__).parent / "templates")
_templates.finalize = shown
_templates.globals.update(url=url, marked=marked, PAGE_SIZE=PAGE_SIZE, limits=limits)


@dataclass(frozen=True)
class Visit:
    request: Request
    form: FormData
    revision: str = ""  # of the study, before anything was read for this page

    @property
    def study(self) -> Study:
        """For a blind coder, a view that holds only the papers, the scheme and their own work."""
        study: Study = self.request.state.study
        return study

    @property
    def may_write(self) -> bool:
        return bool(self.request.state.user.may_write)

    @property
    def signed_in_coder(self) -> str | None:
        coder: str | None = self.request.state.user.coder
        return coder

    @property
    def is_owner(self) -> bool:
        """Only the owner changes what all share; a coder's token writes only their own work."""
        return self.may_write and not self.signed_in_coder

    @property
    def name(self) -> str | None:
        """Who is working: a coder's token says, and the owner may pick any name."""
        return self.signed_in_coder or unquote(self.request.cookies.get(NAME_COOKIE, "")) or None

    @property
    def coder(self) -> str | None:
        """Whose coding is being edited; None is the accepted one."""
        own = self.signed_in_coder or self.request.cookies.get(OWN_CODING_COOKIE)
        return self.name if own else None

    @property
    def blind(self) -> bool:
        return bool(self.request.state.user.blind)

    def may(self, path: str, method: str = "GET") -> bool:
        """Whether this visitor may use a route, so that no link leads to a refusal."""
        scope = {"type": "http", "path": path.partition("?")[0], "method": method}
        return bool(self.request.state.user.may_use(required(self.request.app.routes, scope)))

    @cached_property
    def lists(self) -> SavedLists:
        """Makes each count of papers on this page a link to them."""
        return SavedLists(self.study.workspace.cache, self.signed_in_coder)

    @property
    def person(self) -> str:
        """Stands for one person at one study, whose drafts and open pages are theirs alone."""
        study = self.study.folder.resolve()
        who = (str(study), self.signed_in_coder, self.name, self.coder)
        return hashlib.sha256(repr(who).encode()).hexdigest()[:16]

    @property
    def menu(self) -> dict[str, dict[str, str]]:
        served = {getattr(route, "path", None) for route in self.request.app.routes}
        groups = {
            group: {path: pages[path] for path in pages if path in served and self.may(path)}
            for group, pages in MENU.items()
        }
        return {group: pages for group, pages in groups.items() if pages}

    def full_text(self, paper: str) -> str | None:
        attached = self.study.documents.attached([paper]).get(paper)
        return attached.text if attached else None

    def values(self, key: str) -> list[str]:
        """From the form, or else from the address."""
        found = self.form.getlist(key) or self.request.query_params.getlist(key)
        return [value for value in found if isinstance(value, str) and value]

    def value(self, key: str) -> str:
        return next(iter(self.values(key)), "")

    def number(self, key: str) -> int | None:
        if not (text := self.value(key).strip()):
            return None
        if not text.isdecimal() or len(text) > 10 or int(text) > _LARGEST_NUMBER:
            raise DileoError(f"{key} must be a whole number from 0 to {_LARGEST_NUMBER}")
        return int(text)

    @property
    def offset(self) -> int:
        return self.number("from") or 0

    def start(self, total: int, step: int = PAGE_SIZE) -> int:
        """Where this page begins. A list that has shrunk below it shows its last page."""
        return self.offset if self.offset < total else max(total - 1, 0) // step * step

    def window(self, items: Sequence[T], step: int = PAGE_SIZE) -> Sequence[T]:
        """The part of a long list that this page shows."""
        start = self.start(len(items), step)
        return items[start : start + step]

    def here(self, **changes: object) -> str:
        """This page's address, with some parameters changed."""
        query, changes = self.request.query_params, {"answer": None, **changes}
        return url(self.request.url.path, **{key: query.getlist(key) for key in query} | changes)

    def page(self, template: str, status: int = 200, **context: object) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        settings = self.study.settings
        context.update(
            visit=self, notice=notice, title=settings.title, description=settings.description
        )
        context["refused"] = status >= 400
        if template != "error.html":  # which must work while the ontology file is broken
            context.setdefault("names", self.study.insights.names)
        text = _templates.get_template(template).render(context, lists=self.lists)
        self.lists.save()
        response = HTMLResponse(text, status, {"Cache-Control": "no-store"})
        if notice:
            response.delete_cookie(_NOTICE_COOKIE)
        return response

    def refusal(self, error: Exception) -> Response:
        status = status_of(error)
        heading, advice = heading_and_advice(status)
        response = self.page(
            "error.html",
            status,
            error=error,
            problems=error.problems if isinstance(error, InvalidDataError) else [],
            heading=heading,
            advice=advice,
            unchanged=status < 500,
        )
        response.headers[REFUSAL_HEADER] = "1"
        return response


def redirect(address: str, notice: str = "") -> Response:
    """Go on to a page, which shows `notice` once."""
    response = RedirectResponse(address, 303)
    if notice:
        response.set_cookie(_NOTICE_COOKIE, quote(notice[:_NOTICE_LENGTH]), samesite="strict")
    return response


def get(path: str, handler: Callable[[Visit], Response], who: Who = Who.OWNER) -> Route:
    return allow(who, _route(path, handler, "GET"))


def post(path: str, handler: Callable[[Visit], Response], who: Who = Who.OWNER) -> Route:
    return allow(who, _route(path, handler, "POST"))


def _route(path: str, handler: Callable[[Visit], Response], method: str) -> Route:
    def answer(visit: Visit) -> Response:
        try:
            if visit.request.headers.get("dileo-person", visit.person) != visit.person:
                raise ConflictError(
                    "this browser has changed to another link, name or coding since the page "
                    "opened. Change back to go on with it"
                )
            if method == "GET":
                study = visit.study
                visit = replace(visit, revision=study.revision())
            with visit.study.history.acting_as(visit.name):
                return handler(visit)
        except FAILURES as error:
            return visit.refusal(error)

    async def endpoint(request: Request) -> Response:
        submissions: Submissions = request.app.state.submissions
        async with request.form(max_fields=_FORM_FIELDS) as form:
            visit = Visit(request, form)
            if method == "POST" and (key := request.headers.get("idempotency-key")):
                return await submissions.once(
                    visit.person, key, lambda: run_in_threadpool(answer, visit)
                )
            held = submissions.held_page(visit.person, request.query_params.get("answer", ""))
            return held or await run_in_threadpool(answer, visit)

    return Route(path, endpoint, methods=[method])
