"""Plain text as HTML, with some ranges highlighted."""

from collections.abc import Iterable

from markupsafe import Markup, escape


def marked(text: str, ranges: Iterable[tuple[int, int]]) -> Markup:
    """Overlapping ranges become one mark."""
    merged: list[list[int]] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    mark = Markup("{}<mark>{}</mark>")
    parts, done = [], 0
    for start, end in merged:
        parts.append(mark.format(text[done:start], text[start:end]))
        done = end
    return Markup().join(parts) + escape(text[done:])
