"""The records of papers that so far are only an attached full text."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from dileo.core.store.database import Database
from dileo.corpus.clues import OPENING, dois_in, is_telling, letters
from dileo.model import terms
from dileo.model.identity import doi_key, surname
from dileo.model.records import Paper, PaperRow
from dileo.model.vocabulary import DOCUMENTS_GRAPH, paper_id

_TITLE_PAGE = 300  # letters within which a title that was not recognised as one must begin
_KEY = 20
_BARE = f"""SELECT ?paper ?file ?title (SUBSTR(?text, 1, {OPENING}) AS ?opening) {{
    GRAPH {DOCUMENTS_GRAPH} {{
        ?paper ds:document ?document . ?document ds:fileName ?file ; ds:text ?text
    }}
    OPTIONAL {{ ?paper dcterms:title ?title }}
    FILTER NOT EXISTS {{ ?paper ds:authors ?authors }}
    FILTER NOT EXISTS {{ ?paper ds:year ?year }}
    FILTER NOT EXISTS {{ ?paper prism:doi ?doi }}
}}"""


def awaited_records(
    db: Database, rows: Sequence[PaperRow], recorded: Collection[str]
) -> dict[str, str]:
    """Each such paper, by the place of its record. Its clues must point to one title."""
    found = [row for row in db.select(_BARE) if paper_id(row[0]) not in recorded]
    index: dict[str, list[PaperRow]] = defaultdict(list)
    for row in (row for row in rows if row.proposed_id) if found else ():
        for key in filter(None, (doi_key(row.paper), letters(row.paper.title)[:_KEY])):
            index[key].append(row)
    places = {}
    for paper, *clues in found if index else ():
        fits = list(_fitting(index, *map(terms.value, clues)))
        # Of a title and one that is its beginning, the longer is meant.
        best = max((letters(row.paper.title) for row in fits), key=len, default="")
        if all(best.startswith(letters(row.paper.title)) for row in fits):
            places.update(
                {r.where: paper_id(paper) or "" for r in fits if letters(r.paper.title) == best}
            )
    return places


def _fitting(
    index: dict[str, list[PaperRow]], file: str, title: str, opening: str
) -> Iterator[PaperRow]:
    """A DOI may be of a work that the text cites, so the title must be there too."""
    text, named = letters(opening), (letters(title), letters(PurePath(file).stem))
    for doi in dois_in(opening):
        yield from (row for row in index.get(doi, ()) if letters(row.paper.title)[:40] in text)
    starts = [text[at:] for at in range(0 if title else _TITLE_PAGE)]
    for start in (*named, *starts):
        for row in index.get(start[:_KEY], ()):
            own = letters(row.paper.title)
            if (is_telling(row.paper.title) and start.startswith(own) and start != named[0]) or (
                own == named[0] and (is_telling(row.paper.title) or _names_author(row.paper, text))
            ):
                yield row


def _names_author(paper: Paper, text: str) -> bool:
    return bool(paper.authors) and letters(surname(paper.authors[0])) in text
