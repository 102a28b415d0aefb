"""What one cell says: yes, no, nothing, or a list of values."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise

from dileo.sheets.spelling import key

_YES = frozenset(
    "x y yes true t ✓ ✔ ✔️ ✅ ☑ ☒ √ • ● ■ * + v checked present selected "  # noqa: SIM905
    "ja j wahr waar sim verdadeiro tak prawda ano pravda da adevărat да х oui vrai sí si".split()
)
_NO = frozenset(
    "n no false f ✗ ✘ ❌ ☐ □ ○ o unchecked absent notselected "  # noqa: SIM905
    "nein falsch nee onwaar não nao falso nie fałsz ne nepravda nu fals не non faux".split()
)
BLANKS = (
    *("-", "--", "/", ".", "?", "n/a", "n.a.", "NA", "#N/A", "NaN", "null", "none", "blank", "NR"),
    *("not applicable", "not available", "not given", "none given", "not mentioned"),
    *("not reported", "not specified", "not stated", "unspecified", "TBD"),
)
_BLANK_KEYS = frozenset(map(key, BLANKS))
NUMBER = re.compile(r"[-+−<>~≈]?\s?\d[\d\s.,]*%?")
FORMULA_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")

# The wording of forms and drop-down lists: "multiple (list all): a, b" and "other (specify): c".
_LIST_FOLLOWS = re.compile(
    r"^[\W\d]*(multiple|several|both)\s*(\((list|please|specify)[^)]*\):?|:)", re.I
)
_DETAIL = re.compile(
    r"\s*\((please )?specify[^)]*\).*|(?<=^other)\s*(:|\(| - ).*|(?<=^multiple)\s*\(.*", re.I | re.S
)
_BULLET = re.compile(r"^([-–—•*·]+\s+|•)")
_BRACKETED = re.compile(r"(\[[^\[\]]*\][\s,;]*)+")
_QUOTED_LIST = re.compile(r"""(\s*('[^']*'|"[^"]*")\s*(,|$))+""")
_WEAK = re.compile(r"\s*(?:,|/|&|\+\s|\s\+|\sand\s)\s*")
_CONTINUES = re.compile(r"(and|or|etc|e\.g|i\.e|incl|such as)\b|\d{3}\b(?!\.)")


def is_blank(text: str) -> bool:
    return not text or key(text) in _BLANK_KEYS


def mark(text: str) -> bool | None:
    """Whether a cell in a column for one class says yes or no; None if it says neither."""
    folded = key(text)
    if re.fullmatch(r"\d{1,9}", folded):
        return int(folded) > 0
    first = re.split(r"\s*[(,:;]|\s-\s", text, maxsplit=1)[0]  # "yes (p. 4)"
    if folded in _YES or key(first) in ("yes", "x", "✓"):
        return True
    return False if folded in _NO or key(first) == "no" else None


def has_detail(text: str) -> bool:
    """Whether `Splitter` leaves out some free text after "other" or "(specify)"."""
    found = _DETAIL.search(text)
    return bool(found and re.sub(r"^\s*\((please )?specify[^)]*\)|\W", "", found[0], flags=re.I))


class Splitter:
    """Cuts a facet's cells into values.

    A comma may separate values or belong to one, so the facet's other cells decide.
    `is_known` tells of labels that are certainly whole.
    """

    def __init__(
        self, cells: Mapping[str, int], is_known: Callable[[str], bool] = lambda text: False
    ) -> None:
        self._is_known = is_known
        items: Counter[str] = Counter()
        listed = 0
        for cell, count in cells.items():
            parts = _items(cell)
            listed += count if len(parts) > 1 else 0
            items.update(dict.fromkeys(parts, count))
        self._alone = {key(_trimmed(item)) for item in items if len(_pieces(item)) == 1}
        self._whole = {key(_trimmed(item)) for item in items if not _WEAK.search(item)}
        self._before: dict[str, set[str]] = defaultdict(set)
        self._after: dict[str, set[str]] = defaultdict(set)
        self._pairs: Counter[tuple[str, str]] = Counter()
        lists = {item: count for item, count in items.items() if len(_pieces(item)) > 1}
        for item, count in lists.items():
            for left, right in pairwise(["", *map(_key, _pieces(item)), ""]):
                self._after[left].add(right)
                self._before[right].add(left)
                self._pairs[left, right] += count
        free = sum(n for item, n in lists.items() if any(map(self._is_free, _pieces(item))))
        self._commas_separate = free > listed / 2 and free * 4 > sum(lists.values())

    def split(self, cell: str, separator: str | None = None) -> list[str]:
        """The values in a cell. A `separator`, even an empty one, overrules the evidence."""
        if separator is not None:
            parts = cell.split(separator) if separator else [cell]
        elif self._is_known(cell):
            parts = [cell]
        else:
            parts = [part for item in _items(cell) for part in self._cut(item)]
        values = (p.strip() if self._is_known(p.strip()) else _trimmed(p) for p in parts)
        return list(dict.fromkeys(filter(None, values)))

    def _is_free(self, piece: str) -> bool:
        """Whether a piece is seen as a value in its own right."""
        name = _key(piece)
        before, after = self._before.get(name, set()), self._after.get(name, set())
        moves = ("" in before and len(before) > 1) or ("" in after and len(after) > 1)
        return name in self._alone or moves or self._is_known(_trimmed(piece))

    def _cut(self, item: str) -> list[str]:
        if self._is_known(item) or not _WEAK.search(item):
            return [item]
        pieces = _pieces(item)
        if len(pieces) > 1 and (self._commas_separate or self._known_runs(pieces)):
            return [part for run in self._runs(pieces) for part in self._cut_if_all_seen(run)]
        return self._cut_if_all_seen(item)

    def _cut_if_all_seen(self, item: str) -> list[str]:
        parts = [part for part in _WEAK.split(item) if part]
        seen = all(_key(part) in self._whole or self._is_known(part) for part in parts)
        return parts if seen and not self._is_known(item) and not is_blank(item) else [item]

    def _known_runs(self, pieces: list[str]) -> bool:
        return any(self._known_until(pieces, start) for start in range(len(pieces)))

    def _known_until(self, pieces: list[str], start: int) -> int | None:
        ends = range(min(len(pieces), start + 6), start, -1)
        return next((end for end in ends if self._is_known(", ".join(pieces[start:end]))), None)

    def _runs(self, pieces: list[str]) -> Iterator[str]:
        start = 0
        while start < len(pieces):
            end = self._known_until(pieces, start)
            if end is None:
                end = start + 1
                while (
                    end < len(pieces)
                    and self._known_until(pieces, end) is None
                    and self._belong_together(pieces[end - 1], pieces[end])
                ):
                    end += 1
            yield re.sub(r"^(and|&) ", "", ", ".join(pieces[start:end]))
            start = end

    def _belong_together(self, first: str, second: str) -> bool:
        left, right = _key(first), _key(second)
        if self._is_free(second) or self._is_free(second.removeprefix("and ")):
            return False
        if _CONTINUES.match(second):
            return True
        if self._before.get(right) != {left}:
            return False
        inseparable = self._after.get(left) == {right} and left not in self._alone
        qualifies = first[:1].isupper() and second.islower() and not first.isupper()
        return (inseparable and self._pairs[left, right] > 2) or (
            qualifies and not self._is_free(first)
        )


def _key(piece: str) -> str:
    return key(_trimmed(piece))


def _items(cell: str) -> list[str]:
    """Cut at what can only be a separator."""
    cell = _LIST_FOLLOWS.sub("", cell).strip() or cell
    if _BRACKETED.fullmatch(cell):
        items = re.findall(r"\[([^\[\]]*)\]", cell)
        if len(items) == 1 and _QUOTED_LIST.fullmatch(items[0]):  # as pandas writes a list
            items = [quoted[1:-1] for quoted in re.findall(r"""'[^']*'|"[^"]*\"""", items[0])]
        return [item.strip() for item in items]
    return _outside_brackets(cell, ";|\n；")


def _pieces(item: str) -> list[str]:
    return _outside_brackets(item, ",，")


def _outside_brackets(text: str, separators: Collection[str]) -> list[str]:
    parts, start, depth = [], 0, 0
    balanced = text.count("(") + text.count("[") == text.count(")") + text.count("]")
    for found in re.finditer(r"[()\[\];|\n,；，]", text):
        if found[0] in separators and depth <= 0:
            parts.append(text[start : found.start()])
            start = found.end()
        elif balanced:
            depth += (found[0] in "([") - (found[0] in ")]")
    return list(filter(None, map(str.strip, [*parts, text[start:]])))


def _trimmed(value: str) -> str:
    value = _DETAIL.sub("", _BULLET.sub("", " ".join(value.split())))
    return value.strip(' ",;') if value.count('"') == 1 else value.strip(" ,;")
