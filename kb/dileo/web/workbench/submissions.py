"""The server's half of static/submit.js: a form that arrives twice is acted on once.

The script sends a form with an `Idempotency-Key` and is told where to go next. If the answer is
a page, that is held here until the browser fetches it, so a reload never sends a form again.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from starlette.responses import JSONResponse, Response

REFUSAL_HEADER = "Dileo-Refusal"  # marks an error page, which holds no form
_REMEMBERED = 2000
_PAGES_HELD = 50


@dataclass
class _Submission:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    receipt: Response | None = None


class Submissions:
    """The latest forms sent to one server. Use it from the event loop only."""

    def __init__(self) -> None:
        self._sent: OrderedDict[tuple[str, str], _Submission] = OrderedDict()
        self._pages: OrderedDict[tuple[str, str], Response] = OrderedDict()

    async def once(self, person: str, key: str, act: Callable[[], Awaitable[Response]]) -> Response:
        submission = self._sent.setdefault((person, key), _Submission())
        if len(self._sent) > _REMEMBERED:
            self._sent.popitem(last=False)
        async with submission.lock:
            if submission.receipt:
                return submission.receipt
            answer = await act()
            if REFUSAL_HEADER in answer.headers:
                return answer
            receipt = _receipt(answer)
            if "location" not in answer.headers:
                self._pages[person, key] = answer
                if len(self._pages) > _PAGES_HELD:
                    self._pages.popitem(last=False)
            if answer.status_code < 400:
                submission.receipt = receipt
            return receipt

    def held_page(self, person: str, key: str) -> Response | None:
        return self._pages.pop((person, key), None)


def _receipt(answer: Response) -> Response:
    onward = answer.headers.get("location")
    is_file = answer.headers.get("content-disposition", "").startswith("attachment")
    receipt = JSONResponse({"saved": answer.status_code < 400, "next": onward, "download": is_file})
    if onward:
        receipt.background = answer.background
        for cookie in answer.headers.getlist("set-cookie"):
            receipt.headers.append("set-cookie", cookie)
    return receipt
