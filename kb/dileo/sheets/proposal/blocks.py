"""Recognising numbered blocks of columns, such as Type 1, Origin 1, Type 2, Origin 2."""

import re
from collections import defaultdict

from dileo.sheets import headings
from dileo.sheets.proposal.column import Column
from dileo.sheets.spelling import key

_NUMBER_LAST = re.compile(r"(?P<stem>.*[^\W\d])[\s_.#(-]*(?P<number>\d{1,2})\)?")
_NUMBER_FIRST = re.compile(r"[^\W\d]+[ _]?(?P<number>\d{1,2})[\s_.:/-]+(?P<stem>\D.*)")
_RATER = re.compile(r"coder|rater|reviewer|annotator", re.IGNORECASE)


def numbered_blocks(columns: list[Column]) -> dict[int, tuple[str, str]]:
    """The number and the facet of each column in a block, which is about one part of a paper.

    Method 1, Method 2, Setting 1, Setting 2 are no blocks, but two facets with several columns.
    """
    numbered = {}
    for column in columns:
        name = f"{column.group} {column.heading}".strip()[:200]
        found = _NUMBER_FIRST.fullmatch(name) or _NUMBER_LAST.fullmatch(column.heading[:200])
        asked = found and found.re is _NUMBER_FIRST and headings.numbers_a_question(name)
        if found and not asked and not _RATER.search(name):
            numbered[column.index] = found["number"], headings.plain(found["stem"])
    numbers_of = defaultdict(set)
    for number, stem in numbered.values():
        numbers_of[key(stem)].add(number)
    repeated = {stem for stem, numbers in numbers_of.items() if len(numbers) > 1}
    blocks = {index: found for index, found in numbered.items() if key(found[1]) in repeated}
    order = [int(number) for number, _ in blocks.values()]
    return blocks if len(repeated) > 1 and order == sorted(order) else {}
