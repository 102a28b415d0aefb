"""Keeping apart the different papers to which two sheets give one id, such as S1, or no id."""

import dataclasses
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from dileo.core.history.sides import Effects
from dileo.core.store.database import Database
from dileo.corpus.details import FIELD_NAMES, fill
from dileo.corpus.origins import GRAPH
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import Problem
from dileo.model.identity import doi_key, folded, surname
from dileo.model.records import Batch, Paper, PaperRow
from dileo.model.vocabulary import DS, paper_id, paper_iri

_ADVICE = (
    "give one of them another id, or import with --same-papers if this corrects the same paper"
)


def collisions(papers: Papers, rows: Sequence[PaperRow]) -> list[Problem]:
    """An error for each row whose id the study, or an earlier row, gives to another paper."""
    rows = [row for row in rows if not row.proposed_id]
    ids = papers.resolve((row.paper.id for row in rows), new=True)
    stored = papers.get_many(papers.existing(ids))
    holders = {id: PaperRow(paper, "the study") for id, paper in stored.items()}
    pairs = [(row, holders.setdefault(id, row)) for id, row in zip(ids, rows, strict=True)]
    pairs = [(row, holder) for row, holder in pairs if holder is not row]
    alike = [
        row.paper.title == holder.paper.title
        for row, holder in pairs
        if row.paper.title and holder.paper.title
    ]
    same_list = sum(alike) >= max(2, 0.6 * len(alike))
    titles = {paper.title for paper in stored.values()}  # one of them on another row has slipped
    return [
        Problem(
            row.where,
            f"this is {_shown(row.paper)}, but in {holder.where} that id is "
            f"{_shown(holder.paper)}; {_ADVICE}",
            paper=row.paper.id,
        )
        for row, holder in pairs
        if not _may_be_one(
            holder.paper, row.paper, same_list=same_list and row.paper.title not in titles
        )
    ]


def are_different(versions: Collection[Effects]) -> bool:
    """Whether the papers that copies of a study have added under one id are not all one."""
    papers = []
    for version in versions:
        details: dict[str, Any] = {}
        for (s, p, o, graph), there in version.items():
            if there and p in FIELD_NAMES and not graph and "/" not in s:
                fill(details, FIELD_NAMES[p], o)
        papers.append(Paper("", **details))
    return not all(_may_be_one(*two, same_list=False) for two in itertools.combinations(papers, 2))


def _may_be_one(old: Paper, new: Paper, *, same_list: bool) -> bool:
    """`same_list` says that most other rows are as they were, so that rewording is likelier."""
    titles = [folded(paper.title or "").split() for paper in (old, new)]
    dois = doi_key(old), doi_key(new)
    if (titles[0] and titles[0] == titles[1]) or (all(dois) and dois[0] == dois[1]):
        return True
    if all(dois):
        return False
    authors = [surname(paper.authors[0]) for paper in (old, new) if paper.authors]
    if len(authors) == 2 and not _respelt(*authors):
        return False
    if not all(titles):
        return True
    if old.year and new.year and abs(old.year - new.year) > 1:
        return False
    vouched = same_list or (len(authors) == 2 and bool(old.year) and old.year == new.year)
    return _corrects(*sorted(titles, key=len), vouched=vouched)


def _corrects(short: list[str], long: list[str], *, vouched: bool) -> bool:
    """Slips, a subtitle or a dropped word are corrections; "in Greece" for "in Spain" is not."""
    if "".join(short) == "".join(long):
        return True
    unmatched, extra = [], list(long)
    for word in short:
        twin = word if word in extra else next((w for w in extra if _respelt(word, w)), None)
        extra.remove(twin) if twin else unmatched.append(word)
    if vouched:
        return len(unmatched) <= len(short) / 2
    subtitled = all(map(_respelt, short, long))
    numbered = any(word.isdigit() or word in ("ii", "iii", "iv") for word in extra)
    return not unmatched and not (numbered and len(extra) < 3) and (subtitled or len(extra) <= 2)


def _respelt(one: str, other: str) -> bool:
    from rapidfuzz.distance import OSA

    if one == other or any(map(str.isdigit, one + other)):
        return one == other
    length = max(len(one), len(other))
    return OSA.distance(one, other) <= (0 if length < 3 else 1 if length < 8 else 2)


def _shown(paper: Paper) -> str:
    details = paper.authors[:1] + tuple(str(each) for each in (paper.year, paper.doi) if each)
    return f"“{paper.title}”" if paper.title else ", ".join(details)


class UnnamedRows:
    """Of a sheet with nothing to name its papers by, only the answers tell if it was seen before.

    So each row's checksum is kept. The first such sheet's papers are "row 2" and so on, and
    another's take its file's name as well.
    """

    def __init__(self, db: Database, papers: Papers, change: Change) -> None:
        self._db, self._papers, self._change = db, papers, change

    def rename(self, batch: Batch, path: Path) -> None:
        marks = _marks(batch)
        if not marks:
            return
        stored = [
            (s, DS.sheetRow, o, GRAPH) for s, o in self._db.select(terms.scan(DS.sheetRow, GRAPH))
        ]
        known = [*stored, *(quad for quad in self._change.added if quad[1] == DS.sheetRow)]
        sheets: dict[str, dict[str, str]] = defaultdict(dict)
        for s, _, o, _ in known:
            start, _, number = (paper_id(s) or "").rpartition("row ")
            sheets[start][f"row {number}"] = terms.value(o)
        seen = (
            prefix for prefix, rows in sorted(sheets.items()) if _is_one(rows, marks, path.name)
        )
        if (prefix := next(seen, None)) is None:
            taken = {
                *sheets,
                *(id.rpartition("row ")[0] for id in self._papers.ids() if "row " in id),
            }
            numbered = (f"{path.stem} ({n}) " for n in itertools.count(2))
            prefix = next(
                p for p in itertools.chain(["", f"{path.stem} "], numbered) if p not in taken
            )
            if prefix:
                message = (
                    f"its rows have no ids, and are taken as new papers, “{prefix}{min(marks)}”"
                )
                batch.problems.append(Problem(path.name, f"{message} and so on", "warning"))
        for id, mark in marks.items():
            if (old := sheets[prefix].get(id, "")).partition(" ")[0] != mark:
                paper = paper_iri(prefix + id)
                self._change.remove([(paper, DS.sheetRow, terms.text(old), GRAPH)])
                self._change.add(paper, DS.sheetRow, terms.text(f"{mark} {path.name}"), GRAPH)
        ids = {id: prefix + id for id in marks}
        batch.rename_coded_papers(ids)
        batch.decisions = [
            row._replace(paper=ids.get(row.paper, row.paper)) for row in batch.decisions
        ]
        batch.papers = [
            row._replace(
                paper=dataclasses.replace(row.paper, id=ids.get(row.paper.id, row.paper.id))
            )
            for row in batch.papers
        ]


def _marks(batch: Batch) -> dict[str, str]:
    said = {row.paper.id: [repr(row.paper)] for row in batch.papers if row.invented_id}
    records = itertools.chain(batch.annotations, batch.extracted) if said else ()
    for record, *_ in records:
        said.get(record.paper, []).append(repr(record))
    texts = {id: "".join(sorted(found)).encode() for id, found in said.items()}
    return {id: hashlib.sha256(text).hexdigest()[:12] for id, text in texts.items()}


def _is_one(stored: dict[str, str], marks: dict[str, str], file: str) -> bool:
    """Under its old name a sheet may have changed more, and grown."""
    same = sum(stored.get(id, "").partition(" ")[0] == mark for id, mark in marks.items())
    if any(text.partition(" ")[2] == file for text in stored.values()):
        return same >= min(len(stored), len(marks)) / 2
    return same >= 0.9 * max(len(stored), len(marks))
