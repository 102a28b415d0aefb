"""The page for a refusal that comes before any route. It tells a stranger nothing of the study."""

from collections.abc import Mapping
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from dileo.report.templating import environment
from dileo.web.workbench.advice import without_commands

_templates = environment(Path(__file__).parent / "templates")
_REFUSALS = {
    401: (
        "You need your link",
        "Open the link that the study's owner gave you, or ask them for a new one.",
    ),
    403: ("This is not open to you", "If you need it, ask the study's owner."),
    404: ("There is no such page", "Check the address, or go on from the overview."),
    405: ("There is no such page", "This address only takes a form. Go on from the overview."),
    409: ("Something has changed meanwhile", "Reload the page to see how it stands now."),
    413: ("That is too large", "Send it in smaller parts."),
    500: ("That did not work", "This is a fault in dileo. The server's log has the details."),
    503: ("That did not work", "Try again in a moment."),
}


def heading_and_advice(status: int) -> tuple[str, str]:
    return _REFUSALS.get(status, ("That did not work", ""))


def error_page(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    heading, advice = heading_and_advice(status)
    text = _templates.get_template("refused.html").render(
        heading=heading,
        message=without_commands(message),
        advice=advice,
        again=request.method == "POST",
    )
    return HTMLResponse(text, status, {"Cache-Control": "no-store", **(headers or {})})
