"""Boxes and arrows: a pattern's paths, and the selection flow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Path
from dileo.model.prose import counted
from dileo.report.figures import svg
from dileo.report.narrative import support

if TYPE_CHECKING:
    from dileo.review.screening import Flow

PATH_WIDTH = 152
_LINE = 15
_LINK = 32
_LISTED = 5


def path_diagram(path: Path, size: int, names: Names) -> Markup:
    """A path of a pattern of `size` papers, from top to bottom, which suits any length."""
    parts, height = path_parts(path, size, names)
    title = f"{names.phrase(path.steps)}: {support(path, size)}"
    return svg.drawing(PATH_WIDTH, height, title, parts)


def path_parts(path: Path, size: int, names: Names) -> tuple[list[Markup], float]:
    coded = path.support > 0
    heading = support(path, size) if coded else "Co-occurrence only"
    parts = [
        svg.text(1, 12, heading, font_weight=600, fill=svg.INK if coded else svg.MUTED),
        svg.box(1, 19, PATH_WIDTH - 2, 4, rx=2, fill=svg.RULE),
        svg.box(1, 19, (PATH_WIDTH - 2) * path.support / size, 4, rx=2, fill=svg.ACCENT),
    ]
    y = 32.0
    for place, step in enumerate(path.steps):
        part, height = _link(step, coded, names) if place % 2 else _node(step, coded, names)
        parts.append(svg.moved(1, y, part))
        y += height
    return parts, y + 1


def _node(name: str, coded: bool, names: Names) -> tuple[Markup, float]:
    facet = names.facet(name)
    place = names.facets.index(facet) if facet else -1
    edge, tint = svg.FACET_COLOURS[place % len(svg.FACET_COLOURS)]
    lines = svg.wrap(names.title(name), PATH_WIDTH - 16, most=4)
    height = 26 + _LINE * len(lines)
    outline: dict[str, svg.Attribute] = (
        {"fill": tint} if coded else {"fill": "#fff", "stroke_dasharray": "4 3"}
    )
    caption = svg.clip(names.title(facet), PATH_WIDTH - 20, 10) if facet else ""
    parts = [
        svg.element("title", names.definition(name) or names.title(name)),
        svg.box(0, 0, PATH_WIDTH - 2, height, rx=7, stroke=edge, stroke_opacity=0.5, **outline),
        svg.text(9, 15, caption, font_size=10, fill=edge),
        *(svg.text(9, 31 + _LINE * at, line, font_weight=550) for at, line in enumerate(lines)),
    ]
    return svg.element("g", *parts), height


def _link(name: str, coded: bool, names: Names) -> tuple[Markup, float]:
    dotted = svg.line(18, 2, 18, _LINK - 2, svg.MUTED, stroke_width=1.4, stroke_dasharray="2 3")
    words = svg.clip(names.verb(name), PATH_WIDTH - 32, 11)
    label = svg.text(29, 19, words, font_size=11, fill=svg.MUTED)
    return svg.element("g", svg.arrow(18, 0, down=_LINK) if coded else dotted, label), _LINK


def flow_diagram(flow: Flow, coded: int) -> Markup:
    """How the records became the coded papers, laid out as a PRISMA flow diagram."""
    stages = list(_stages(flow, coded))
    parts, y = [], 20.0
    for phase, main, aside in stages:
        height = 25 + _LINE * max(len(main), len(aside))
        parts += [
            svg.text(2, y - 6, phase, font_size=11, fill=svg.MUTED),
            _stage(1, y, 222, height, main, "#fff" if aside else svg.WASH),
        ]
        if aside:
            parts += [
                svg.arrow(223, y + height / 2, right=28),
                _stage(251, y, 188, height, aside, "#f4f3ee"),
                svg.arrow(112, y + height, down=_LINK),
            ]
        y += height + _LINK
    title = "; ".join(line for _, main, aside in stages for line in (main[0], *aside[:1]))
    return svg.drawing(440, y - _LINK + 1, f"Selection flow: {title}", parts)


def _stages(flow: Flow, coded: int) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each phase, the lines of its box, and the lines of what leaves the flow there."""
    identified = [f"{counted(flow.identified, 'record')} identified", *_breakdown(flow.sources)]
    yield "Identification", identified, [f"{counted(flow.duplicates, 'duplicate')} removed"]
    if flow.papers > flow.unscreened:
        screened = (
            f"{counted(flow.papers, 'paper')} {'to screen' if flow.unscreened else 'screened'}"
        )
        yield "Screening", [screened], [f"{flow.excluded:,} excluded", *_breakdown(flow.reasons)]
    kept = flow.papers - flow.excluded
    standing = {
        "included": flow.included,
        "undecided": flow.pending + flow.conflicts,
        "not screened": flow.unscreened,
    }
    lines = [f"{counted(kept, 'paper')} included"]
    if kept > flow.included:
        lines = [f"{counted(kept, 'paper')} not excluded", *_breakdown(standing)]
    yield "Coding", lines, [f"{kept - coded:,} not coded"]
    yield "Included", [f"{counted(coded, 'paper')} coded"], []


def _breakdown(counts: dict[str, int]) -> list[str]:
    ranked = sorted((pair for pair in counts.items() if pair[1]), key=lambda pair: -pair[1])
    if len(ranked) > _LISTED:
        rest = sum(count for _, count in ranked[_LISTED - 1 :])
        ranked[_LISTED - 1 :] = [("others", rest)]
    return [f"{count:,} · {name}" for name, count in ranked]


def _stage(
    x: float, y: float, width: float, height: float, lines: Sequence[str], fill: str
) -> Markup:
    top = (height - _LINE * len(lines)) / 2 + 12
    details = (
        svg.text(11, top + _LINE * at + 2, svg.clip(line, width - 16), fill=svg.MUTED)
        for at, line in enumerate(lines[1:], 1)
    )
    frame = svg.box(0, 0, width, height, rx=7, fill=fill, stroke="#aab1b7")
    return svg.moved(
        x, y, frame, svg.text(11, top, lines[0], font_weight=600, font_size=13), *details
    )
