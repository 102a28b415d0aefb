"""The class diagram: a row for each main class, with properties as arrows down the left side."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from dileo.report.codebook import outline
from dileo.report.figures import svg
from dileo_ontology import Ontology, Term

MOST_ROWS = 30
MOST_ARROWS = 30
_MOST_CHIPS = 14
_WIDTH, _BOX, _LABEL, _LANE = 1000, 168, 142, 9
_PORT, _CHIP, _GAP = 17, 28, 14


class _Arrow(NamedTuple):
    link: Term
    source: str
    target: str


@dataclass(frozen=True)
class Diagram:
    drawing: Markup
    complete: bool  # whether every top class, and every property with both its ends, is drawn


def anchor(term: Term) -> str:
    return f"term-{quote(term.name, safe='')}"


def colours(ontology: Ontology, iri: str) -> tuple[str, str]:
    facet = ontology.facet_of(iri)
    place = ontology.facets.index(facet) % (len(svg.FACET_COLOURS) - 1) if facet else -1
    return svg.FACET_COLOURS[place]


def class_diagram(ontology: Ontology) -> Diagram:
    every_arrow = _arrows(ontology)
    ends = (end for arrow in every_arrow for end in (arrow.source, arrow.target))
    every_row = list(dict.fromkeys((*ontology.facets, *ends, *ontology.roots)))
    rows = every_row[:MOST_ROWS]
    arrows = [a for a in every_arrow if a.source in rows and a.target in rows][:MOST_ARROWS]
    lanes = _lanes(rows, arrows)
    left = 2 + (_LABEL + _LANE * max(lanes) if arrows else 0)
    ports = Counter(end for arrow in arrows for end in (arrow.source, arrow.target))
    parts, next_port, y = [], {}, 1.0
    for iri in rows:
        row, height = _row(ontology, iri, _WIDTH - left - 2, ports[iri])
        parts.append(svg.moved(left, y, row))
        next_port[iri] = y + (height - _PORT * (ports[iri] - 1)) / 2 + 3 * bool(ports[iri])
        y += height + _GAP
    for arrow, lane in zip(arrows, lanes, strict=True):
        heights = []
        for end in (arrow.source, arrow.target):
            heights.append(next_port[end])
            next_port[end] += _PORT
        parts.append(_connector(ontology, arrow, left, left - _LABEL - _LANE * lane, *heights))
    drawing = svg.drawing(_WIDTH, y - _GAP + 1, "Class diagram", parts)
    linked = str(drawing).replace('role="img"', 'role="group"', 1)  # an image hides its links
    return Diagram(
        Markup(linked if rows else ""),
        complete=(rows, arrows) == (every_row, every_arrow),
    )


def _arrows(ontology: Ontology) -> list[_Arrow]:
    return [
        _Arrow(link, source, target)
        for link, _ in outline.links(ontology)
        for domain in outline.narrowest(ontology, link.domains)[:1]
        for values in outline.narrowest(ontology, link.ranges)[:1]
        for source in domain
        for target in values
        if source in ontology.classes and target in ontology.classes
    ]


def _lanes(rows: list[str], arrows: list[_Arrow]) -> list[int]:
    """Short arrows run nearest to the boxes, and two that share a row never share a lane."""
    spans = [sorted((rows.index(arrow.source), rows.index(arrow.target))) for arrow in arrows]
    taken: list[set[int]] = [set() for _ in arrows]
    lanes = [0] * len(arrows)
    for number in sorted(range(len(arrows)), key=lambda n: spans[n][1] - spans[n][0]):
        crossed = set(range(spans[number][0], spans[number][1] + 1))
        lanes[number] = next(lane for lane, used in enumerate(taken) if not used & crossed)
        taken[lanes[number]] |= crossed
    return lanes


def _connector(
    ontology: Ontology, arrow: _Arrow, right: float, lane: float, start: float, end: float
) -> Markup:
    colour = colours(ontology, arrow.source)[0]
    turn = 6 if end > start else -6
    route = f"M{right} {start}H{lane + 6}q-6 0 -6 {turn}V{end - turn}q0 {turn} 6 {turn}H{right - 7}"
    words = svg.clip(arrow.link.label, _LABEL - 12, 11)
    return svg.element(
        "a",
        svg.element(
            "title",
            f"{ontology.name(arrow.source)} {arrow.link.name} ",
            ontology.name(arrow.target),
        ),
        svg.element("path", d=route, fill="none", stroke=colour, stroke_width=1.2),
        svg.element("path", d=f"M{right} {end}l-8 -4v8z", fill=colour),
        svg.text(right - 12, start - 3.5, words, "end", font_size=11, fill=colour),
        href=f"#{anchor(arrow.link)}",
    )


def _row(ontology: Ontology, iri: str, width: float, ports: int) -> tuple[Markup, float]:
    term, (edge, tint) = ontology.classes[iri], colours(ontology, iri)
    chips, chips_height = _chips(ontology, iri, width - _BOX - 34)
    lines = svg.wrap(term.label, _BOX - 24, 13, most=2)
    height = max(chips_height + 8, _PORT * ports + 10, 20 + 16 * len(lines))
    top = (height - 16 * len(lines)) / 2 + 12.5
    box = svg.element(
        "a",
        svg.element("title", term.definition or term.label),
        svg.box(0, 0, _BOX, height, rx=7, fill=tint, stroke=edge),
        *(
            svg.text(12, top + 16 * at, line, font_size=13, font_weight=600, fill=edge)
            for at, line in enumerate(lines)
        ),
        href=f"#{anchor(term)}",
    )
    if not chips:
        return box, height
    is_a = f"M{_BOX + 1} {height / 2}l10 -6v12zm10 0h13m0 {4 - chips_height / 2}v{chips_height - 8}"
    bracket = svg.element("path", d=is_a, fill="none", stroke=edge, stroke_opacity=0.6)
    subclasses = svg.moved(_BOX + 32, (height - chips_height) / 2, *chips)
    return svg.element("g", box, bracket, subclasses), height


def _chips(ontology: Ontology, iri: str, width: float) -> tuple[list[Markup], float]:
    children = [ontology.classes[child] for child in ontology.children(iri)]
    children.sort(key=lambda term: term.label.casefold())
    shown = [(term.label, term) for term in children[:_MOST_CHIPS]]
    if len(children) > len(shown):
        shown.append((f"and {len(children) - len(shown):,} more", ontology.classes[iri]))
    chips, x, y = [], 0.0, 2.0
    for label, term in shown:
        words = svg.clip(label, 220)
        length = 0.94 * svg.text_width(words) + 18
        if x + length > width:
            x, y = 0, y + _CHIP
        chip = svg.element(
            "a",
            svg.element("title", term.definition or term.label),
            svg.box(x, y, length, _CHIP - 5, rx=6, fill="#fff", stroke="#c4c9ce"),
            svg.text(x + length / 2, y + 15.5, words, "middle"),
            href=f"#{anchor(term)}",
        )
        chips.append(chip)
        x += length + 6
    return chips, y + _CHIP - 3
