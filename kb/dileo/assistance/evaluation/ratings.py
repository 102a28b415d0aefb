"""The adequacy sheet: written with the best candidates, filled in by people, and read back."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from dileo.assistance.evaluation.columns import DOCUMENT, column, subject_of, whole_number
from dileo.assistance.keywords.extractor import extract_by_language
from dileo.model import files, spreadsheets
from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.readers.tables import read_table
from dileo_mining.text.definitions import find_all_entries
from dileo_mining.text.document import Document
from dileo_mining.text.evaluation.adequacy import DEPTHS, SCALE, Adequacy, adequacy
from dileo_mining.text.keywords import Ranker, Setting

_RATING = f"rating ({' / '.join(f'{point} {meaning}' for point, meaning in SCALE.items())})"


def write_keyword_sheet(
    path: Path,
    documents: Sequence[Document],
    settings: Mapping[str, Setting],
    ranker: Ranker | None = None,
) -> int:
    """Write each document's best keywords, and return the number of rows."""
    lists = extract_by_language(documents, settings, ranker, max(DEPTHS))
    return _write(path, ["keyword"], documents, [[(k.text,) for k in own] for own in lists])


def write_definition_sheet(path: Path, documents: Sequence[Document]) -> int:
    best = (
        sorted(own, key=lambda definition: -definition.score)[: max(DEPTHS)]
        for own in find_all_entries(documents)
    )
    cells = [[(definition.term, definition.text) for definition in own] for own in best]
    return _write(path, ["term", "definition"], documents, cells)


def _write(
    path: Path,
    columns: list[str],
    documents: Sequence[Document],
    ranked: Sequence[Sequence[tuple[str, ...]]],
) -> int:
    files.refuse_existing(path)
    rows = [
        (document.id, rank, *cells, None)
        for document, own in zip(documents, ranked, strict=True)
        for rank, cells in enumerate(own, 1)
    ]
    if not rows:
        raise DileoError(f"no {columns[-1]} was found, so there is nothing to rate")
    spreadsheets.write_table(path, ("document", "rank", *columns, _RATING), rows)
    return len(rows)


def read_sheets(paths: Iterable[Path]) -> Adequacy:
    """Pool the sheets of several people. A row without a rank is something that they added."""
    tables = [read_table(path) for path in dict.fromkeys(paths)]
    if len(set(map(subject_of, tables))) > 1:
        raise DileoError("give the sheets of keywords and those of definitions separately")
    ratings: list[tuple[int, int | None]] = []
    added: dict[str, list[str]] = {}
    problems = []
    for table in tables:
        subject, id = subject_of(table), ""
        columns = (
            column(table, *DOCUMENT),
            column(table, "rank"),
            column(table, subject, f"{subject}s"),
        )
        cells = map(table.column, (*columns, column(table, "rating", _RATING)))
        for row, (named, rank, text, rating) in enumerate(zip(*cells, strict=True)):
            id = named or id
            place, point = whole_number(rank), whole_number(rating)
            if rank and not place:
                problems.append(Problem(table.where(row), f"the rank '{rank}' is not 1, 2, 3 ..."))
            elif rating and point not in SCALE:
                problems.append(Problem(table.where(row), f"the rating '{rating}' is not 1 to 5"))
            elif place:
                ratings.append((place, point))
            elif text:
                added.setdefault(id, []).append(text)
    if problems:
        raise InvalidDataError(problems)
    if not any(point for _, point in ratings):
        raise DileoError(f"{', '.join(str(table.path) for table in tables)}: nothing is rated yet")
    return adequacy(ratings, added)
