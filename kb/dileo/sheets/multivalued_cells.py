"""Cutting a cell into its values."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from dileo.readers.tables import python_list
from dileo.sheets.cells import is_blank
from dileo.sheets.spelling import key

_CERTAIN = re.compile(r"[;|\n；]")
_HASHTAGS = re.compile(r"#[^\W\d][\w/-]*(?: +#[^\W\d][\w/-]*)+")
_POSSIBLE = re.compile(
    r"(?:, ?| )(?:and|&|und|en|et|e|y|i|и|și) |(?!(?<=\d),\d{3}\b)[,，]| \+ |(?<=\w)\+(?=\w)|/"
)
_BRACKETED = re.compile(r"(?:\[[^\[\]]*\][\s,;]*)+")
_AFTERTHOUGHT = re.compile(r"(or|but|etc|e\.g|i\.e|incl|such as)\b")
_ANSWERS = ("yes", "no")
_BULLET = re.compile(r"^([-–—•*·]+ |•)")
_MOST_PIECES_IN_A_LABEL = 8

# The wording of forms and drop-down lists: "multiple (list all): a, b" and "other (specify): c".
_LIST_FOLLOWS = re.compile(
    r"^[\W\d]*(multiple|several|both) ?(\((list|please|specify)[^()]*\):?|:)", re.IGNORECASE
)
_DETAIL = re.compile(
    r" ?\((?:please )?specify[^()]*\)(.*)|(?:(?<=^other)|(?<=^multiple)) ?(?::|\(| - )(.*)",
    re.IGNORECASE | re.DOTALL,
)

Span = tuple[int, int]


def detail_of(cell: str) -> str:
    """The free text after "other" or "(specify)", which `Splitter` takes for no part of a value."""
    if not any(word in cell.casefold() for word in ("other", "multiple", "specify")):
        return ""
    found = filter(None, map(_DETAIL.search, _items(cell)))
    details = ((detail[1] or detail[2] or "").strip(" :") for detail in found)
    unclosed = (d.removesuffix(")") if d.count(")") > d.count("(") else d for d in details)
    return "; ".join(detail for detail in unclosed if re.search(r"\w", detail))


class Splitter:
    """Cuts the cells of one facet.

    A semicolon always separates values. A comma, a plus, a slash or "and" may also be part of a
    label, so the other cells decide: a cut is sure where the text before it is seen to end a list,
    and the text after it to begin one. `is_known` tells of labels that are certainly whole.
    """

    def __init__(
        self, cells: Mapping[str, int], is_known: Callable[[str], bool] = lambda text: False
    ) -> None:
        self._is_known = is_known
        self._before: dict[str, set[str]] = defaultdict(set)
        self._after: dict[str, set[str]] = defaultdict(set)
        self._joints: Counter[tuple[str, str, str]] = Counter()
        certain = 0
        for cell, count in cells.items():
            items = _items(cell)
            certain += count * (len(items) - 1)
            for item in items:
                self._learn(item, count)
        self._habits = {joint for joint in ",+" if self._is_habit(joint, certain)}

    def split(self, cell: str, separator: str | None = None) -> list[str]:
        """The values in a cell. A `separator`, even an empty one, overrules the evidence."""
        if separator is not None:
            parts = cell.split(separator) if separator else [cell]
        elif self._is_known(cell):
            parts = [cell]
        else:
            listed = bool(_LIST_FOLLOWS.match(cell))
            parts = [part for item in _items(cell) for part in self._cut(item, listed)]
        values = (
            part if self._is_known(part) else _trimmed(part) for part in map(str.strip, parts)
        )
        return list(dict.fromkeys(filter(None, values)))

    def guess(self, cell: str) -> bool | None:
        """Whether a cell is cut at what may be part of a label; None if there is no such thing."""
        values = self.split(cell)
        if not self._is_known(cell) and len(values) > len(_items(cell)):
            return True
        return False if any(", " in value for value in values) else None

    def _learn(self, item: str, count: int) -> None:
        spans = _spans(item, _POSSIBLE)
        names = [_name(item, span) for span in spans]
        for left, right in pairwise(["", *names, ""]):
            self._after[left].add(right)
            self._before[right].add(left)
        for (left, right), (first, second) in zip(pairwise(names), pairwise(spans), strict=True):
            self._joints[left, _joint(item, first, second), right] += count

    def _evidence(self, left: str, right: str) -> int:
        return ("" in self._after[left]) + ("" in self._before[right])

    def _is_habit(self, joint: str, certain: int) -> bool:
        """Whether this facet's lists are usually written with `joint`."""
        uses = {pair: count for pair, count in self._joints.items() if pair[1] == joint}
        backed = sum(count for (a, _, b), count in uses.items() if self._evidence(a, b))
        return backed * 2 > certain and backed * 5 > sum(uses.values())

    def _cut(self, item: str, listed: bool) -> Iterator[str]:
        spans = [] if is_blank(item) else self._with_labels_whole(item)
        start = 0
        for first, second in pairwise(spans):
            comma = listed and _joint(item, first, second) == ","
            if comma or self._separates(item, first, second):
                yield item[start : first[1]]
                start = second[0]
        yield item[start:]

    def _with_labels_whole(self, item: str) -> list[Span]:
        spans, joined, index = _spans(item, _POSSIBLE), [], 0
        while index < len(spans):
            start = spans[index][0]
            lasts = range(min(len(spans), index + _MOST_PIECES_IN_A_LABEL) - 1, index, -1)
            index = next((i for i in lasts if self._is_known(item[start : spans[i][1]])), index)
            joined.append((start, spans[index][1]))
            index += 1
        return joined

    def _separates(self, item: str, first: Span, second: Span) -> bool:
        before, after = item[slice(*first)], item[slice(*second)]
        left, joint, right = _name(item, first), _joint(item, first, second), _name(item, second)
        known = self._is_known(before), self._is_known(after)
        if left in _ANSWERS and right not in _ANSWERS:  # "Yes, in part" is one answer
            return False
        ends, begins = known[0] or "" in self._after[left], known[1] or "" in self._before[right]
        if ends and begins:
            return True
        if joint not in self._habits and not (any(known) and joint in (",", "+")):
            return False
        if _AFTERTHOUGHT.match(after):
            return False
        if ends or begins:
            return True
        inseparable = self._after[left] == {right} and self._before[right] == {left}
        # "Teachers, parents and carers" is one phrase.
        runs_on = before[:1].isupper() and not before.isupper() and after.islower()
        runs_on &= joint != "," or item[second[1] :].startswith((" and ", ", and ", " & "))
        return not (runs_on or (inseparable and self._joints[left, joint, right] > 2))


def _name(item: str, span: Span) -> str:
    return key(_trimmed(item[slice(*span)]) or item)


def _joint(item: str, first: Span, second: Span) -> str:
    return item[first[1] : second[0]].strip().replace("，", ",")


def _items(cell: str) -> list[str]:
    """Cut at what can only be a separator."""
    cell = _LIST_FOLLOWS.sub("", cell).strip() or cell
    if not _BRACKETED.fullmatch(cell):
        parts = (cell[start:end] for start, end in _spans(cell, _CERTAIN))
        return [item for p in parts for item in (p.split() if _HASHTAGS.fullmatch(p) else [p])]
    items = python_list(cell) or re.findall(r"\[([^\[\]]*)\]", cell)
    return [item.strip() for item in items]


def _spans(text: str, separator: re.Pattern[str]) -> list[Span]:
    """The stretches of text between the separators that are outside brackets."""
    balanced = text.count("(") + text.count("[") == text.count(")") + text.count("]")
    edges, depth, seen = [0], 0, 0
    for found in separator.finditer(text):
        passed, seen = text[seen : found.start()], found.end()
        depth += passed.count("(") + passed.count("[") - passed.count(")") - passed.count("]")
        if depth <= 0 or not balanced:
            edges += found.span()
    spans = []
    for start, end in zip(edges[::2], [*edges[1::2], len(text)], strict=True):
        if piece := text[start:end].strip():
            start = text.index(piece, start)
            spans.append((start, start + len(piece)))
    return spans


def _trimmed(value: str) -> str:
    value = _DETAIL.sub("", _BULLET.sub("", " ".join(value.split())))
    return value.strip(' ",;') if value.count('"') == 1 else value.strip(" ,;")
