"""What a document's layout says about one sentence."""

from bisect import bisect_right

from dileo_mining.text.document import Document, Layout, Span


class Setting:
    """Finds the heading, page, cell or emphasis at a place in a document."""

    def __init__(self, document: Document) -> None:
        self._text = document.text
        self._spans: dict[Layout, list[Span]] = {}
        for span in document.layout:
            self._spans.setdefault("heading" if span.kind == "title" else span.kind, []).append(
                span
            )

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
        return self._text[heading.start : heading.end] if heading else None

    def heading_above(self, place: int) -> Span | None:
        """The heading, if the sentence at `place` is the first below it."""
        heading = self.latest("heading", place)
        return heading if heading and heading.end + 2 == place else None

    def _count(self, kind: Layout, place: int) -> int:
        return bisect_right(self._spans.get(kind, ()), place, key=lambda span: span.start)
