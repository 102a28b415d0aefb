"""What only the place of a PDF's words tells: line numbers, columns and spaced-out letters."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby, pairwise

from dileo.readers.documents.blocks import REFERENCES
from dileo.readers.documents.pdf_lines import Line, Word

_NUMBER = re.compile(r"[0-9]{1,5}")
_WIDEST_PAGE = 14_400  # points, in the PDF standard
_NARROWEST_COLUMN = 8  # times the size of the type
_MOST_GUTTERS = 6  # that are tried on a page


def without_line_numbers(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop the numbers that stand clear of the text and count its lines, each or every fifth."""
    margins = [_Margins(pages[side::2]) for side in (0, 1)]  # facing pages may differ
    clear = [
        {word for line in page for word in line.words if margins[number % 2].hold(word)}
        | {word for line in page for word in _small_numbers_at_ends(line)}
        for number, page in enumerate(pages)
    ]
    values = [sorted({int(word.text) for word in words}) for words in clear]
    steps = Counter(later - earlier for page in values for earlier, later in pairwise(page))
    step = max((1, 2, 5, 10), key=steps.__getitem__)
    lines = sum(
        not set(line.words) <= words
        for page, words, numbers in zip(pages, clear, values, strict=True)
        if len(numbers) > 1
        for line in page
    )
    if steps[step] < 4 or steps[step] < 0.6 * steps.total() or steps[step] * step < 0.4 * lines:
        return pages
    return [
        [
            Line.of(kept, line.page)
            for line in page
            if (kept := [word for word in line.words if word not in numbers])
        ]
        for page, numbers in zip(pages, clear, strict=True)
    ]


def _small_numbers_at_ends(line: Line) -> Iterator[Word]:
    """As between two columns, where there is no room for a margin."""
    words = line.words
    for word, beside in zip((words[0], words[-1]), words[1:2] + words[-2:-1], strict=False):
        gap = max(beside.left - word.right, word.left - beside.right)
        if _NUMBER.fullmatch(word.text) and word.style.size < 0.85 * line.style.size < 1.5 * gap:
            yield word


class _Margins:
    """The upright strips in which hardly a line of these pages has a word."""

    def __init__(self, pages: list[list[Line]]) -> None:
        self._lines = [0] * (_WIDEST_PAGE + 2)
        for word in (word for page in pages for line in page for word in line.words):
            if not _NUMBER.fullmatch(word.text):
                start, end = _extent(word)
                self._lines[start] += 1
                self._lines[end] -= 1
        self._lines = list(accumulate(self._lines))
        self._few = 0.05 * max(self._lines)

    def hold(self, word: Word) -> bool:
        return bool(_NUMBER.fullmatch(word.text)) and (
            max(self._lines[slice(*_extent(word))]) <= self._few
        )


def _extent(word: Word) -> tuple[int, int]:
    start, end = sorted(int(min(_WIDEST_PAGE, max(0, x))) for x in (word.left, word.right))
    return start, end + 1


def unspaced(line: Line) -> Line:
    """Join the letters of a heading that is set as "R E S U L T S"."""
    words = line.words
    if len(line.text) > 100 or len(words) < 2:
        return line
    if REFERENCES.fullmatch("".join(word.text for word in words)):
        return Line.of([_joined(words)], line.page)
    letters = [word for word in words if word.text.isalpha()]
    single = sum(len(word.text) == 1 for word in letters)
    if single < max(4, 0.7 * len(words)) or not letters[0].text.isupper():
        return line
    usual = statistics.median(b.left - a.right for a, b in pairwise(letters))
    if usual > 0.6 * line.style.size:  # the heads of a table's columns
        return line
    groups = [[words[0]]]
    for before, word in pairwise(words):
        if before.text.isalpha() and word.left - before.right < usual + 0.15 * line.style.size:
            groups[-1].append(word)
        else:
            groups.append([word])
    return Line.of(list(map(_joined, groups)), line.page)


def _joined(words: list[Word]) -> Word:
    return words[0]._replace(text="".join(word.text for word in words), right=words[-1].right)


def in_column_order(page: list[Line]) -> list[Line]:
    """Put columns that are stored row by row, or right before left, one after the other.

    Anything else keeps its stored order, which tells more about figures and notes than place does.
    """
    starts = Counter(round(word.left) for line in page for word in _after_gaps(line))
    edges = [x for x, count in starts.most_common(_MOST_GUTTERS) if count >= 3]
    for edge in sorted(edges):
        runs = groupby(page, key=partial(_crosses, edge))
        page = [line for wide, run in runs for line in (run if wide else _untangled([*run], edge))]
    return page


def _after_gaps(line: Line) -> Iterator[Word]:
    yield line.words[0]
    for before, word in pairwise(line.words):
        if word.left - before.right > 0.7 * line.style.size:
            yield word


def _crosses(edge: int, line: Line) -> bool:
    gutter = edge - 0.6 * line.style.size
    return any(word.left < edge - 2 and word.right > gutter for word in line.words)


def _untangled(lines: list[Line], edge: int) -> list[Line]:
    left: list[tuple[int, Line]] = []
    right: list[tuple[int, Line]] = []
    for place, line in enumerate(lines):
        for beyond, words in groupby(line.words, key=lambda word: word.left >= edge - 2):
            (right if beyond else left).append((place, Line.of([*words], line.page)))
    first, second = (_running_text(side) for side in (left, right))
    # Where the left column's line at each height is stored.
    stored = {round(line.height / 12) + near: place for place, line in first for near in (-1, 0)}
    early = sum(stored.get(round(line.height / 12), -1) >= place for place, line in second)
    if early < max(2, min(len(first), len(second)) / 2):
        return lines
    return [line for _, line in left + right]


def _running_text(side: list[tuple[int, Line]]) -> list[tuple[int, Line]]:
    """The long lines, if sentences run on across them as they do not across a table's rows."""
    long = [(place, line) for place, line in side if _is_long(line)]
    running = sum(line.text[0].islower() for _, line in long)
    return long if len(long) >= 0.4 * len(side) and running >= len(long) / 3 else []


def _is_long(line: Line) -> bool:
    size, words = line.style.size, line.words
    end = next((a.right for a, b in pairwise(words) if b.left - a.right > 2 * size), line.right)
    return len(words) >= 3 and end - line.left > _NARROWEST_COLUMN * size
