"""What a document's layout says about one sentence."""

import re
from bisect import bisect_right
from functools import cached_property

from dileo_mining.text.document import Document, Layout, Span

_CREDITS = re.compile(
    r"\n\n(?:\d{1,2}\.? )?(?:acknowledge?ments?|authors?['’s]* contributions?|competing interests"
    r"|conflicts? of interests?|danksagung|dankwoord|podziękowania|poděkování|agradecimentos"
    r"|mul[țţ]umiri|благодарности)(?=[.:\n]| (?-i:[A-Z]))",
    re.IGNORECASE,
)
_LICENCE = re.compile(
    r"(?<!\w)©|distributed under the (?:terms|Creative)|Permission to make digital"
)


class Setting:
    """Finds the heading, page, cell or emphasis at a place in a document."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self._spans: dict[Layout, list[Span]] = {}
        for span in document.layout:
            self._spans.setdefault("heading" if span.kind == "title" else span.kind, []).append(
                span
            )

    def is_imprint(self, start: int, end: int) -> bool:
        """Whether a sentence is a licence, or stands in the credits, up to the next heading."""
        return self._in_credits(start) or _LICENCE.search(self.text, start, end) is not None

    def _in_credits(self, place: int) -> bool:
        if not (count := bisect_right(self._credits, place, key=re.Match.start)):
            return False
        label = self._credits[count - 1].end()
        if self.text.startswith(": ", label):  # it heads one paragraph, and may be a glossary's
            return self.text.find("\n\n", label, place) < 0
        heading = self.latest("heading", place)
        return not (heading and heading.start >= label)

    @cached_property
    def _credits(self) -> list[re.Match[str]]:
        """Thanks at the front of a thesis are left alone, in case no heading ends them."""
        return list(_CREDITS.finditer(self.text, len(self.text) * 2 // 3))

    def at(self, kind: Layout, place: int) -> Span | None:
        span = self.latest(kind, place)
        return span if span and place < span.end else None

    def latest(self, kind: Layout, place: int) -> Span | None:
        count = self._count(kind, place)
        return self._spans[kind][count - 1] if count else None

    def page(self, place: int) -> int | None:
        return self._count("page", place) or None

    def section(self, place: int) -> str | None:
        heading = self.latest("heading", place)
        return self.text[heading.start : heading.end] if heading else None

    def heading_above(self, place: int) -> Span | None:
        """The heading, if the sentence at `place` is the first below it."""
        heading = self.latest("heading", place)
        return heading if heading and heading.end + 2 == place else None

    def _count(self, kind: Layout, place: int) -> int:
        return bisect_right(self._spans.get(kind, ()), place, key=lambda span: span.start)
