"""Which paper each row of a coding sheet is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import median

from dileo.model.errors import Problem
from dileo.model.identity import name_key
from dileo.readers.tables import Table
from dileo.sheets import headings
from dileo.sheets.cell_ranges import places
from dileo.sheets.cells import is_blank
from dileo.sheets.spelling import key

_SIMILARITY_OF_ONE_TITLE = 85


def id_columns(table: Table, roles: dict[str, int], answers: set[int]) -> list[int]:
    """The columns that best tell one paper from another."""
    table = _without_stray_rows(table)
    named = [[c] for c, name in enumerate(table.header) if headings.role(name) == "id"]
    named = [columns for columns in named if columns[0] not in answers]
    named.sort(key=lambda columns: not key(table.header[columns[0]]).endswith("id"))
    first = [[0]] if 0 not in {*roles.values(), *answers} and _looks_like_ids(table, 0) else []
    cited = [[roles["authors"], roles["year"]]] if {"authors", "year"} <= roles.keys() else []
    others = [[roles[role]] for role in ("doi", "title", "url") if role in roles]
    alone = [[roles["authors"]]] if "authors" in roles else []
    candidates = [*named, *first, *cited, *others, *alone]
    if not candidates:
        return []
    ids = [_filled(table, columns) for columns in candidates]
    # An id that counts rows is no id of papers, if some other column runs on over several rows.
    repeating = [i for i, cells in enumerate(ids) if candidates[i] not in alone and _runs_on(cells)]
    titled = [i for i, columns in enumerate(candidates) if columns == [roles.get("title")]]
    trusted = repeating if repeating and set(titled) <= set(repeating) else range(len(ids))
    distinct = {i: len(set(ids[i])) for i in trusted}
    enough = 0.8 * max(distinct.values())
    return next(candidates[i] for i in trusted if distinct[i] >= enough)


def _without_stray_rows(table: Table) -> Table:
    """Notes and tallies beside a table say nothing about its ids."""
    filled = [len(row) - row.count("") for row in table.rows]
    least = 0.3 * median(filled or [0])
    return table.only(row for row, cells in enumerate(filled) if cells >= least)


def _filled(table: Table, columns: list[int]) -> list[str]:
    return [text for text in _joined(table, columns) if text]


def _joined(table: Table, columns: Sequence[int]) -> list[str]:
    cells = [table.column(column) for column in columns]
    blanks = {cell for column in cells for cell in set(column) if is_blank(cell)}
    return [" ".join(c for c in row if c not in blanks) for row in zip(*cells, strict=True)]


def _looks_like_ids(table: Table, column: int) -> bool:
    cells = _filled(table, [column])
    distinct = set(cells)
    numbered = sum(bool(re.search(r"\d", cell)) for cell in distinct) >= 0.8 * len(distinct)
    return bool(cells) and (
        len(distinct) >= 0.9 * len(cells)
        or (numbered and _runs_on(cells))
        or not table.header[column]
    )


def _runs_on(cells: list[str]) -> bool:
    """Whether these are names of papers, a good share of which take several rows in a run."""
    distinct = set(cells)
    runs = sum(1 for _ in groupby(cells))
    specific = sum(bool(re.search(r"\d| .+ .+ ", cell)) for cell in distinct) >= 0.8 * len(distinct)
    return specific and 2 < len(distinct) <= 0.9 * len(cells) and runs <= 1.2 * len(distinct)


def paper_ids(
    table: Table, columns: Sequence[int], title: int | None, coded: Sequence[bool]
) -> tuple[list[str], list[Problem]]:
    """An id for each row, or "" for a row that is left out."""
    if not columns:
        return [f"row {number}" for number in table.numbers], []
    spellings: dict[str, str] = {}
    ids = [spellings.setdefault(name_key(text), text) for text in _joined(table, columns)]
    titles = [""] * len(ids) if title is None else _joined(table, [title])
    unnamed: dict[str, list[int]] = defaultdict(list)
    for index in [index for index, paper in enumerate(ids) if not paper]:
        follows = index > 0 and table.numbers[index] == table.numbers[index - 1] + 1
        if not coded[index]:
            fate = "there are no codes either, so the row is left out"
        elif follows and ids[index - 1] and titles[index] in ("", titles[index - 1]):
            ids[index], fate = ids[index - 1], "the row is read as more of the paper above"
        elif titles[index]:
            ids[index], fate = titles[index], "the title is used in its place"
        else:
            fate = "the row and its codes are left out"
        unnamed[fate].append(index)
    problems = [
        Problem(places(table, rows, columns[0]), f"the paper's id is missing; {fate}", "warning")
        for fate, rows in unnamed.items()
    ]
    problems += _tell_apart(table, columns[0], ids, titles)
    return ids, problems + _stray_repeats(table, columns[0], ids)


def _stray_repeats(table: Table, column: int, ids: list[str]) -> list[Problem]:
    """Where most papers have one row, an id that comes back further down may be another paper's."""
    runs = Counter(paper for paper, _ in groupby(filter(None, ids)))
    if len(runs) < 0.75 * sum(map(bool, ids)):
        return []
    rows_of = defaultdict(list)
    for row, paper in enumerate(ids):
        if runs[paper] > 1:
            rows_of[paper].append(row)
    message = "these rows have the same id, and are read as one paper"
    return [
        Problem(places(table, rows, column), message, "warning", paper)
        for paper, rows in rows_of.items()
    ]


def _tell_apart(table: Table, column: int, ids: list[str], titles: list[str]) -> list[Problem]:
    """Give papers that share an id, and have different titles, ids of their own."""
    from rapidfuzz import fuzz, process

    rows_of = defaultdict(list)
    for index, paper in enumerate(ids):
        rows_of[paper].append(index)
    problems = []
    for paper, rows in rows_of.items():
        if not paper or len({titles[row] for row in rows} - {""}) < 2:
            continue
        distinct: list[str] = []
        chosen: list[str] = []
        for title in (titles[row] for row in rows):
            same = process.extractOne(
                title,
                distinct[-50:],
                scorer=fuzz.ratio,
                processor=key,
                score_cutoff=_SIMILARITY_OF_ONE_TITLE,
            )
            if same and re.findall(r"\d+", title) == re.findall(r"\d+", same[0]):
                title = same[0]
            elif title:
                distinct.append(title)
            chosen.append(title or (chosen[-1] if chosen else ""))
        if len(distinct) > 1:
            for row, title in zip(rows, chosen, strict=True):
                ids[row] = f"{paper}: {title or distinct[0]}"
            message = (
                f"{len(distinct)} different titles have the id {paper!r}, "
                "so each is read as a paper of its own, with its title added to the id"
            )
            problems.append(Problem(places(table, rows, column), message, "warning"))
    return problems
