"""The selection of papers as a PRISMA 2020 flow diagram, and the recall curve of its screening."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from dileo.report.figures import svg
from dileo.report.figures.charts import Axes, ticks
from dileo.review.screening.flow import Tally

if TYPE_CHECKING:
    from dileo.review.screening import Flow, Stopping
    from dileo.review.screening.flow import Column, StageCounts

_LEFT, _TOP = 34, 42
_WIDTH, _ARROW, _LINE = 226, 26, 16
_COLUMN = 2 * _WIDTH + _ARROW
_EDGE = "#8b949c"


class _Line(NamedTuple):
    words: str
    n: int
    detail: bool = False


class _Step(NamedTuple):
    """A box of the flow, and the box of what leaves there."""

    phase: str
    main: list[_Line]
    aside: list[_Line]


def flow_diagram(flow: Flow, coded: Collection[str], link: svg.Link = svg.unlinked) -> Markup:
    """How the records became the `coded` papers. Each box less the one beside it is the next."""
    columns = {"databases and registers": list(_steps(flow.databases, flow))}
    if flow.other_methods.identified:
        columns["other methods"] = list(_steps(flow.other_methods, flow))
    lefts = [_LEFT + (_COLUMN + _ARROW) * at for at in range(len(columns))]
    parts = [_heading(x, route) for x, route in zip(lefts, columns, strict=True)]
    ending = list(_ending(flow, Tally.of(coded)))
    rows = [*zip(*columns.values(), strict=True), *((step,) for step in ending)]
    phases: dict[str, tuple[float, float]] = {}
    y = float(_TOP)
    for number, row in enumerate(rows):
        alone = sum(other[0].phase == row[0].phase for other in rows) == 1
        height = max(_height(box) for step in row for box in (step.main, step.aside))
        height = max(height, svg.text_width(row[0].phase, 11) + 14 if alone else 0)
        if row[0] is ending[0] and len(columns) > 1:
            parts.append(_elbow(lefts[1] + _WIDTH / 2, y - _ARROW, _LEFT + _WIDTH, y + height / 2))
        for x, step in zip(lefts, row, strict=False):
            fill = svg.WASH if step in ending else "#fff"
            parts.append(_box(x, y, height, step.main, fill, link))
            if step.aside:
                parts.append(svg.arrow(x + _WIDTH, y + height / 2, right=_ARROW))
                parts.append(_box(x + _WIDTH + _ARROW, y, height, step.aside, "#f6f5f1", link))
            if number < len(rows) - 1 and (x == _LEFT or len(rows[number + 1]) > 1):
                parts.append(svg.arrow(x + _WIDTH / 2, y + height, down=_ARROW))
        phases[row[0].phase] = phases.get(row[0].phase, (y, y))[0], y + height
        y += height + _ARROW
    parts += [_phase(name, top, bottom) for name, (top, bottom) in phases.items()]
    boxes = (box for row in rows for step in row for box in (step.main, step.aside))
    title = "; ".join(_text(line) for box in boxes for line in box if not line.detail)
    size = lefts[-1] + _COLUMN + 1, y - _ARROW + 1
    return svg.drawing(*size, f"Selection flow: {title}", parts, link)


def _steps(column: Column, flow: Flow) -> Iterator[_Step]:
    first, second = column.stages["abstract"], column.stages["full text"]
    screened = flow.papers > flow.unscreened
    unread = _if_any("Records not screened", column.unscreened if screened else 0)
    found = [_Line("Records identified", column.identified), *_details(column.sources)]
    yield _Step("Identification", found, [_Line("Duplicates removed", column.duplicates), *unread])
    if not screened:
        return
    undecided = _if_any("Awaiting a decision", _less(first.waiting, column.unscreened))
    read = _Line("Records screened", _less(first.entered, column.unscreened))
    yield _Step("Screening", [read], [*_exclusions("Records excluded", first), *undecided])
    if flow.full_texts:
        missing = [_Line("Reports not retrieved", second.not_retrieved)]
        missing += _if_any("Awaiting assessment", second.waiting)
        yield _Step("Screening", [_Line("Reports sought for retrieval", second.entered)], missing)
        decided = Tally.of(second.excluded.papers | second.passed.papers)
        assessed = _Line("Reports assessed for eligibility", decided)
        yield _Step("Screening", [assessed], _exclusions("Reports excluded", second))


def _ending(flow: Flow, coded: Tally) -> Iterator[_Step]:
    first, second = flow.stages.values()
    reports = second.passed if flow.papers > flow.unscreened else first.entered
    studies = _Line("Studies included in review", flow.studies)
    yield _Step("Included", [studies, _Line("Reports of included studies", reports)], [])
    if coded:
        late = {
            "Included": _less(coded, flow.unscreened_coded),
            "Not screened": flow.unscreened_coded,
        }
        lines = [_Line("Studies coded", coded)]
        lines += _details(late) if flow.unscreened_coded else []
        lines += _if_any("Included, but not coded", _less(flow.studies, coded), detail=True)
        yield _Step("Included", lines, [])


def _less(whole: Tally, part: Tally) -> Tally:
    return Tally.of(whole.papers - part.papers)


def _exclusions(words: str, counts: StageCounts) -> list[_Line]:
    return [_Line(words, counts.excluded), *_details(counts.explained())]


def _details(counts: Mapping[str, int]) -> list[_Line]:
    return [_Line(name, count, True) for name, count in counts.items()]


def _if_any(words: str, count: int, *, detail: bool = False) -> list[_Line]:
    return [_Line(words, count, detail)] if count else []


def _text(line: _Line) -> str:
    return f"{line.words} (n = {line.n:,})"


def _wrapped(line: _Line) -> list[str]:
    """The count is never cut off or split."""
    width, size = (_WIDTH - 22, 11) if line.detail else (_WIDTH - 14, 12)
    *first, last = svg.wrap(line.words, width, size, most=8)
    count = f"(n = {line.n:,})"
    fits = svg.text_width(f"{last} {count}", size) <= width
    return [*first, f"{last} {count}"] if fits else [*first, last, count]


def _height(lines: list[_Line]) -> float:
    return 18 + _LINE * sum(len(_wrapped(line)) for line in lines)


def _box(
    x: float, y: float, height: float, lines: list[_Line], fill: str, link: svg.Link
) -> Markup:
    parts = [svg.box(0, 0, _WIDTH, height, rx=3, fill=fill, stroke=_EDGE)]
    baseline = (height - _height(lines)) / 2 + 21
    for line in lines:
        text = Markup()
        for words in _wrapped(line):
            if line.detail:
                text += svg.text(20, baseline, words, font_size=11, fill="#3d4852")
            else:
                text += svg.text(10, baseline, words)
            baseline += _LINE
        # The first row counts records, several of which may be one paper.
        parts.append(link(line.n.papers, line.words, text) if isinstance(line.n, Tally) else text)
    return svg.moved(x, y, *parts)


def _heading(x: float, route: str) -> Markup:
    words = f"Identification of studies via {route}"
    band = svg.box(0, 1, _COLUMN, 28, rx=8, fill="#fbe3a6" if x == _LEFT else "#e3e5e8")
    return svg.moved(x, 0, band, svg.text(_COLUMN / 2, 19, words, "middle", font_weight=600))


def _phase(name: str, top: float, bottom: float) -> Markup:
    turn = f"translate(16 {(top + bottom) / 2:.1f}) rotate(-90)"
    label = svg.text(0, 0, name, "middle", font_size=11, font_weight=600)
    band = svg.box(1, top, 23, bottom - top, rx=8, fill="#c9def2")
    return svg.element("g", band, svg.element("g", label, transform=turn))


def _elbow(x: float, top: float, end: float, y: float) -> Markup:
    """An arrow down from (x, top), then left to (end, y)."""
    path = f"M{x:.1f} {top:.1f}V{y:.1f}H{end + 6:.1f}"
    line = svg.element("path", d=path, fill="none", stroke=svg.MUTED, stroke_width=1.4)
    return svg.element("g", line, svg.element("path", d=f"M{end} {y:.1f}l7 -4v8z", fill=svg.MUTED))


def recall_curve(stopping: Stopping) -> Markup:
    """The included records against those read. What came in no known order is only shaded."""
    found = len(stopping.found)
    xs, ys = ticks(stopping.papers, 6, least_step=1), ticks(found, least_step=1)
    axes = Axes(xs, ys, 16 + svg.text_width(f"{ys[-1]:g}", 11), 30, 460, 240)
    unordered = stopping.screened - stopping.in_order
    outside, end = axes.x(unordered), axes.x(stopping.papers)
    known = sum(at <= unordered for at in stopping.found)
    later = enumerate(stopping.found[known:], known + 1)
    steps = "".join(f"H{axes.x(at):.1f}V{axes.y(n):.1f}" for n, at in later)
    path = f"M{outside:.1f} {axes.y(known):.1f}{steps}H{axes.x(stopping.screened):.1f}"
    note = f"{stopping.screened:,} of {stopping.papers:,} records screened"
    note += " (shaded: not in ranked order)" if stopping.screened > stopping.in_order else ""
    parts = [
        svg.box(axes.left, axes.top, outside - axes.left, axes.bottom - axes.top, fill="#eeede8"),
        *axes.draw("g"),
        svg.line(end, axes.top, end, axes.bottom, svg.MUTED, stroke_dasharray="2 3"),
        svg.element("path", d=path, fill="none", stroke=svg.ACCENT, stroke_width=2),
        svg.text(2, 14, "Records included", fill=svg.MUTED, font_size=11),
        svg.text((axes.left + axes.right) / 2, 276, note, "middle", fill=svg.MUTED, font_size=11),
    ]
    return svg.drawing(480, 284, f"Recall curve: {found:,} included, {note}", parts)
