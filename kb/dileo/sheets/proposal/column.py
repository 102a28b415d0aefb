"""A summary of one column, from which its use is guessed."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from dileo.model.answers import means_missing
from dileo.sheets import headings
from dileo.sheets.cells import is_bare_mark, mark
from dileo.sheets.spelling import key

_MOST_SPELLINGS_OF_A_MARK = 500  # "yes (p. 4)" is one
_HALF_A_TICK = re.compile(r"\W*[xX]?\W*")
_ASIDE = re.compile(r"[^\W\d].*\d|^\W*[xX]?\W*$|^99+$")  # "yes (p. 4)", "(x)", or 99 for missing
_NAME = re.compile(r"[A-Z]\w*")
_JUDGED = 300  # characters of a cell
FEW_PAPERS = 25  # among so few, even a true class may occur only once


@dataclass
class Column:
    index: int
    name: str  # as a mapping names it
    heading: str
    group: str
    cells: Counter[str]  # those that say something

    has_gaps: bool = False  # whether some cell says "not reported" or "N/A"
    follows_up: bool = False  # whether it is empty just after certain answers in another column

    @property
    def is_a_question(self) -> bool:
        """Whether it is a lone yes or no that some papers do not answer, which marks cannot say."""
        alone = not (self.group or headings.prefixed(self.heading))
        noes = not {"no", "n"}.isdisjoint(map(key, self.cells))
        return self.follows_up or (alone and self.has_gaps and noes)

    def share(self, pattern: re.Pattern[str]) -> float:
        matching = sum(n for cell, n in self.cells.items() if pattern.fullmatch(cell[:_JUDGED]))
        return matching / (self.cells.total() or 1)

    @cached_property
    def is_marks(self) -> bool:
        """Whether the cells say yes or no. Any third answer that recurs makes them classes."""
        quantity = headings.names_a_quantity(self.heading) and self.is_counts
        if quantity or len(self.cells) > _MOST_SPELLINGS_OF_A_MARK:
            return False
        label = key(found[1] if (found := headings.prefixed(self.heading)) else self.heading)
        bare = {cell for cell in self.cells if key(cell) == label or is_bare_mark(cell)}
        marks = {
            cell: count
            for cell, count in self.cells.items()
            if cell in bare or (mark(cell) is not None and not key(cell).isdigit())
        }
        # Letters such as F, T and V are marks only beside their opposites.
        letters = {key(cell) for cell in marks} & set("ftvojn")
        coded = len(letters) > 2 or (letters == {"f"} and len(self.cells) > 1)
        numbers = {key(cell) for cell in self.cells if key(cell).isdigit()} - {"0", "1"}
        if coded or len(numbers) > 1 or (numbers and "0" not in map(key, marks)):
            return False
        others = (
            cell for cell in self.cells if cell not in bare and not _ASIDE.search(cell[:_JUDGED])
        )
        if any(self.cells[cell] > 2 or means_missing(cell) for cell in others):
            return False
        share = sum(marks.values()) / self.cells.total() if marks else 0
        return share >= 0.85 or self._ticks_among_remarks(marks)

    def _ticks_among_remarks(self, marks: dict[str, int]) -> bool:
        ticks = sum(count for cell, count in marks.items() if key(cell)[0] in "x✓✔●")
        remarks = {
            cell: count
            for cell, count in self.cells.items()
            if cell not in marks and not _HALF_A_TICK.fullmatch(cell[:_JUDGED])
        }
        if remarks and all(map(_NAME.fullmatch, remarks)):  # then "X" is one too
            return False
        return max(remarks.values(), default=0) < 3 and ticks >= max(sum(remarks.values()), 1)

    @cached_property
    def is_counts(self) -> bool:
        return bool(self.cells) and all(re.fullmatch(r"\d{1,3}", key(cell)) for cell in self.cells)
