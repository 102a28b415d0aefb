"""Writing papers as BibTeX, RIS or CSV, for reference managers and for `dileo import`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from dileo.model import files, spreadsheets
from dileo.model.errors import DileoError
from dileo.model.records import Paper
from dileo.readers.tidy import PAPER_FIELDS

FORMATS = (".bib", ".ris", ".csv")

# For each kind of paper: its BibTeX type, the BibTeX field of its venue, and its RIS type.
_KINDS = {
    "article": ("article", "journal", "JOUR"),
    "conference": ("inproceedings", "booktitle", "CONF"),
    "chapter": ("incollection", "booktitle", "CHAP"),
    "book": ("book", "booktitle", "BOOK"),
    "thesis": ("phdthesis", "school", "THES"),
    "report": ("techreport", "institution", "RPRT"),
}
_OTHER_KIND = ("misc", "journal", "GEN")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
)
_LIGATURE = re.compile(r"([-`'])(?=\1)")


def write_bibliography(papers: Iterable[Paper], path: Path) -> None:
    """Write a file, whole or not at all, in the format that its extension names."""
    suffix = path.suffix.lower()
    if suffix == ".bib":
        files.write_text(path, "\n".join(_bibtex(key, paper) for key, paper in _keyed(papers)))
    elif suffix == ".ris":
        files.write_text(path, "\n".join(map(_ris, papers)))
    elif suffix in spreadsheets.SUFFIXES:
        spreadsheets.write_table(path, ("id", *PAPER_FIELDS), map(_row, papers))
    else:
        raise DileoError(f"{path}: a bibliography is written as {', '.join(FORMATS)}")


def _row(paper: Paper) -> list[object]:
    values = (getattr(paper, field) for field in ("id", *PAPER_FIELDS))
    return ["; ".join(value) if isinstance(value, tuple) else value for value in values]


def _keyed(papers: Iterable[Paper]) -> Iterator[tuple[str, Paper]]:
    """Each paper's id, changed as little as BibTeX needs; it ignores the case of keys."""
    taken: set[str] = set()
    for paper in papers:
        key = stem = re.sub(r"[\s,={}\\%#~\"^]+", "_", paper.id)
        number = 1
        while key.lower() in taken:
            number += 1
            key = f"{stem}-{number}"
        taken.add(key.lower())
        yield key, paper


def _latex(text: str | None) -> str:
    return _LIGATURE.sub(r"\1{}", " ".join((text or "").split()).translate(_LATEX))


def _verbatim(text: str | None) -> str:
    return re.sub(r"[\s{}\\]", lambda found: f"%{ord(found[0]):02X}", text or "")


def _bibtex(key: str, paper: Paper) -> str:
    kind, venue, _ = _KINDS.get(paper.kind or "", _OTHER_KIND)
    names = (f"{{{n}}}" if " and " in n.lower() else n for n in map(_latex, paper.authors))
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
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}\n"


def _ris(paper: Paper) -> str:
    first, _, last = (paper.pages or "").partition("-")
    fields = [
        ("TY", _KINDS.get(paper.kind or "", _OTHER_KIND)[2]),
        ("ID", paper.id),
        *(("AU", author) for author in paper.authors),
        *[("TI", paper.title), ("T2", paper.venue), ("PY", paper.year), ("VL", paper.volume)],
        *[("IS", paper.issue), ("SP", first), ("EP", last), ("DO", paper.doi), ("UR", paper.url)],
        *(("KW", keyword) for keyword in paper.keywords),
        *[("AB", paper.abstract), ("LB", paper.label)],
    ]
    lines = "".join(f"{tag}  - {' '.join(str(value).split())}\n" for tag, value in fields if value)
    return f"{lines}ER  - \n"
