"""Writing papers as BibTeX, RIS or CSV, for reference managers and for `dileo import`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from dileo.model import files, progress, spreadsheets
from dileo.model.errors import DileoError
from dileo.model.numbering import numbered
from dileo.model.records import Paper
from dileo.readers.tidy import PAPER_FIELDS
from dileo.review.screening import Screening
from dileo.review.screening.outcomes import reasons

FORMATS = (".bib", ".ris", ".csv")
SCREENING_COLUMNS = ("final decision", "stage", "reason", "notes")

# For each kind of paper: its BibTeX type, the BibTeX field of its venue, and its RIS type.
_KINDS = {
    "article": ("article", "journal", "JOUR"),
    "conference": ("inproceedings", "booktitle", "CONF"),
    "chapter": ("incollection", "booktitle", "CHAP"),
    "book": ("book", "booktitle", "BOOK"),
    "thesis": ("phdthesis", "school", "THES"),
    "report": ("techreport", "institution", "RPRT"),
}
_OTHER_KIND = ("misc", "howpublished", "GEN")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
)
# BibTeX would take these for two people, or look for a family name in them.
_ORGANISATION = re.compile(
    r"(?i: and | (?:of|for|on) |,.*,.*,)|,$|,(?! ?[JS]r\b).*,(?! ?[JS]r\b)"
    r"|\b(?:Group|Team|Committee|Consortium|Collaboration|Network|Council|Commission|Agency"
    r"|Association|Society|Institute|University|Administration|Organi[sz]ation|Investigators)\b"
)
_LIGATURE = re.compile(r"([-`'])(?=\1)")


class Screened(NamedTuple):
    """What screening has made of a paper."""

    outcome: str = ""  # empty while it is undecided
    stage: str = ""
    reason: str = ""
    decisions: str = ""  # each rater's

    def note(self) -> str:
        outcome = ", ".join(filter(None, (self.outcome or "undecided", self.stage, self.reason)))
        return f"Screening: {outcome} ({self.decisions})"


def screened(screening: Screening) -> dict[str, Screened]:
    """For each paper that has a decision."""
    votes = defaultdict(list)
    for d in screening.decisions():
        votes[d.paper].append(f"{d.rater}, {d.stage}: {d.word}")
    found = {}
    for paper, standing in screening.standings().items():
        outcome = {"included": "include", "excluded": "exclude"}.get(standing.status, "")
        why = reasons([standing.decisions]) if outcome == "exclude" else {}
        outcome = "not retrieved" if standing.not_retrieved else outcome
        found[paper] = Screened(outcome, standing.stage, "".join(why), "; ".join(votes[paper]))
    return found


def write_bibliography(
    papers: Iterable[Paper], path: Path, outcomes: Mapping[str, Screened] | None = None
) -> None:
    """Write a file, whole or not at all, in the format that its extension names.

    With `outcomes`, a table has the columns of that tuple, and the other formats a note.
    """
    suffix = path.suffix.lower()
    notes = {id_: outcome.note() for id_, outcome in (outcomes or {}).items()}
    if suffix == ".bib":
        _write(path, (_bibtex(key, paper, notes.get(paper.id)) for key, paper in _keyed(papers)))
    elif suffix == ".ris":
        _write(path, (_ris(paper, notes.get(paper.id)) for paper in papers))
    elif suffix in spreadsheets.SUFFIXES:
        more = () if outcomes is None else SCREENING_COLUMNS
        rows = (
            [*_row(paper), *(outcomes.get(paper.id, Screened()) if outcomes is not None else ())]
            for paper in papers
        )
        spreadsheets.write_table(path, ("id", *PAPER_FIELDS, *more), rows)
    else:
        raise DileoError(f"{path}: a bibliography is written as {', '.join(FORMATS)}")


def _write(path: Path, entries: Iterable[str]) -> None:
    with (
        files.replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
        progress.stage(f"Writing {path.name}"),
    ):
        file.writelines("\n" * bool(n) + entry for n, entry in enumerate(entries))


def _row(paper: Paper) -> list[object]:
    values = (getattr(paper, field) for field in ("id", *PAPER_FIELDS))
    return ["; ".join(value) if isinstance(value, tuple) else value for value in values]


def _keyed(papers: Iterable[Paper]) -> Iterator[tuple[str, Paper]]:
    """Each paper's id, changed as little as BibTeX needs; it ignores the case of keys."""
    taken: set[str] = set()
    for paper in papers:
        stem = re.sub(r"[\s,={}\\%#~\"^]+", "_", paper.id)
        key = next(each for each in numbered(stem) if each.lower() not in taken)
        taken.add(key.lower())
        yield key, paper


def _latex(text: str | None) -> str:
    return _LIGATURE.sub(r"\1{}", " ".join((text or "").split()).translate(_LATEX))


def _verbatim(text: str | None) -> str:
    return re.sub(r"[\s{}\\]", lambda found: f"%{ord(found[0]):02X}", text or "")


def _bibtex(key: str, paper: Paper, note: str | None) -> str:
    kind, venue, _ = _KINDS.get(paper.kind or "", _OTHER_KIND)
    names = (f"{{{n}}}" if _ORGANISATION.search(n) else n for n in map(_latex, paper.authors))
    # A lone keyword with a comma in it needs a semicolon to show that the comma is no separator.
    lone = ";" if len(paper.keywords) == 1 and "," in paper.keywords[0] else ""
    fields = {
        "author": " and ".join(names),
        "title": paper.title and f"{{{_latex(paper.title)}}}",  # a style must not change its case
        venue: _latex(paper.venue),
        "year": paper.year,
        "volume": _latex(paper.volume),
        "number": _latex(paper.issue),
        "pages": re.sub(r" ?[-–] ?", "--", _latex(paper.pages)),
        "doi": _verbatim(paper.doi),
        "url": _verbatim(paper.url),
        "keywords": "; ".join(map(_latex, paper.keywords)) + lone,
        "abstract": _latex(paper.abstract),
        "annote": _latex(note),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}\n"


def _ris(paper: Paper, note: str | None) -> str:
    first, _, last = (paper.pages or "").partition("-")
    fields = [
        ("TY", _KINDS.get(paper.kind or "", _OTHER_KIND)[2]),
        ("ID", paper.id),
        *(("AU", author) for author in paper.authors),
        *[("TI", paper.title), ("T2", paper.venue), ("PY", paper.year), ("VL", paper.volume)],
        *[("IS", paper.issue), ("SP", first), ("EP", last), ("DO", paper.doi), ("UR", paper.url)],
        *(("KW", keyword) for keyword in paper.keywords),
        *[("AB", paper.abstract), ("LB", paper.label), ("N1", note)],
    ]
    lines = "".join(f"{tag}  - {' '.join(str(value).split())}\n" for tag, value in fields if value)
    return f"{lines}ER  - \n"
