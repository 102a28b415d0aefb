"""SVG elements, the palette, and fitting text into a width."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Set

from markupsafe import Markup, escape

from dileo.model.prose import fit_for_xml

INK = "#1d2730"
MUTED = "#5a6672"
RULE = "#e0ddd5"
ACCENT = "#0e6b6b"
CONTRAST = "#a8500f"
WASH = "#d5e9e7"
# A line colour and a tint for each facet, in turn.
FACET_COLOURS = (
    ("#6a4c9c", "#f0ebf8"),
    ("#1f5f9e", "#e6f0fa"),
    ("#0e6b6b", "#e2f2f0"),
    ("#96500f", "#fbefe0"),
    ("#9c3560", "#fae9f0"),
    ("#4d6a1b", "#edf4df"),
    ("#4b5866", "#ebeef1"),
)


Attribute = str | float | None
# Wraps a mark so that it leads to its papers, which it is given with a heading for them.
Link = Callable[[Set[str], str, Markup], Markup]


def unlinked(papers: Set[str], heading: str, mark: Markup) -> Markup:
    return mark


def element(tag: str, *children: str, **attributes: Attribute) -> Markup:
    """Build an element. A child that is not `Markup` is escaped; `font_size` is font-size."""
    written = "".join(
        f' {name.replace("_", "-")}="{_written(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    body = "".join(child if isinstance(child, Markup) else _written(child) for child in children)
    return Markup(f"<{tag}{written}>{body}</{tag}>")


def _written(value: str | float) -> str:
    if isinstance(value, str):
        return str(escape(fit_for_xml(value)))
    return f"{value:.1f}".removesuffix(".0")


def drawing(
    width: float, height: float, title: str, parts: Iterable[Markup], link: object = unlinked
) -> Markup:
    """The outer element; `title` is what a screen reader says, unless `link` made links in it."""
    return element(
        "svg",
        element("title", title),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        role="img" if link is unlinked else "group",
        font_family="Inter, Helvetica, Arial, sans-serif",
        font_size=12,
        fill=INK,
    )


def footnoted(figure: str, words: str) -> str:
    """A `drawing`, with `words` below it."""
    size = re.findall(r'viewBox="0 0 (\d+) (\d+)"', figure)[0]
    width, height = map(int, size)
    lines = wrap(words, width - 8, 10)
    note = (
        text(4, height + 14 * n, each, font_size=10, fill=MUTED) for n, each in enumerate(lines, 1)
    )
    inner = figure[figure.index(">") + 1 :].removesuffix("</svg>")
    opening = drawing(width, height + 14 * len(lines) + 6, "", ()).partition("<title>")[0]
    return "".join((opening, inner, *note, "</svg>"))


def text(x: float, y: float, words: str, anchor: str | None = None, **style: Attribute) -> Markup:
    return element("text", words, x=x, y=y, text_anchor=anchor, **style)


def small(x: float, y: float, words: str, anchor: str = "middle") -> Markup:
    return text(x, y, words, anchor, font_size=11, fill=MUTED)


def line(x1: float, y1: float, x2: float, y2: float, stroke: str, **style: Attribute) -> Markup:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **style)


def box(x: float, y: float, width: float, height: float, **style: Attribute) -> Markup:
    return element("rect", x=x, y=y, width=width, height=height, **style)


def arrow(x: float, y: float, *, down: float = 0, right: float = 0) -> Markup:
    """An arrow from (x, y), either down or to the right."""
    turn = f"translate({x:.1f} {y:.1f}) rotate({90 if down else 0})"
    length = down or right
    head = element("path", d=f"M{length:.1f} 0l-7 -4v8z", fill=MUTED)
    return element("g", line(0, 0, length - 6, 0, MUTED, stroke_width=1.4), head, transform=turn)


def moved(x: float, y: float, *parts: Markup) -> Markup:
    return element("g", *parts, transform=f"translate({x:.1f} {y:.1f})")


def text_width(words: str, size: float = 12) -> float:
    """An estimate that errs on the wide side, since the reader's font is not known."""
    return size * sum(map(_character_width, words))


def _character_width(character: str) -> float:
    if character in " iljtfr.,:;'()/|!-":
        return 0.35
    if character in "mwMW%" or unicodedata.east_asian_width(character) in "WF":
        return 0.97
    return 0.72 if character.isupper() else 0.62


def clip(words: str, width: float, size: float = 12) -> str:
    """One line that fits `width`, ending in an ellipsis if it had to be cut."""
    words = " ".join(words.split())
    if text_width(words, size) <= width:
        return words
    return words[: _fitting(words, width - size, size)].rstrip() + "…"


def wrap(words: str, width: float, size: float = 12, most: int = 3) -> list[str]:
    """At most `most` lines that fit `width`."""
    rest = " ".join(words.split())
    lines: list[str] = []
    while len(lines) < most - 1 and (room := _fitting(rest, width, size)) < len(rest):
        end = rest.rfind(" ", 1, room + 1)
        end = end if end > 0 else room
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, clip(rest, width, size)]


def _fitting(words: str, width: float, size: float) -> int:
    used = 0.0
    for count, character in enumerate(words):
        used += size * _character_width(character)
        if used > width:
            return max(count, 1)
    return len(words)
