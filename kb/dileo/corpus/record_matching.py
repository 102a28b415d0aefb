"""Deciding, for each incoming record, whether it is a paper that the study already has."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import count

from dileo.model.errors import Problem
from dileo.model.identity import doi_key, fingerprint, folded
from dileo.model.records import Paper, PaperRow

_DETAILS = [detail.name for detail in fields(Paper) if detail.name != "id"]


@dataclass
class Catalogue:
    """The ways to find a stored paper's id."""

    ids: set[str]
    by_doi: dict[str, str]
    by_former_id: dict[str, str]
    by_fingerprint: dict[str, str]


@dataclass
class Matched:
    rows: list[PaperRow] = field(default_factory=list)  # under stored ids, with what to write
    records: list[tuple[str, str]] = field(default_factory=list)  # a paper, and a record of it
    former_ids: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def lacking(paper: Paper, source: Paper) -> Paper:
    """`paper`'s id, with just those details of `source` that it has not."""
    return Paper(paper.id, **{n: getattr(source, n) for n in _DETAILS if not getattr(paper, n)})


def filled(paper: Paper, source: Paper) -> Paper:
    return Paper(paper.id, **{n: getattr(paper, n) or getattr(source, n) for n in _DETAILS})


def match(
    rows: Sequence[PaperRow],
    catalogue: Catalogue,
    fetch: Callable[[Iterable[str]], Mapping[str, Paper]],
) -> Matched:
    """Rows with ids that the user gave come first, so that those ids win over citation keys."""
    marks = [fingerprint(row.paper) if row.proposed_id else "" for row in rows]
    likely = {
        id_
        for (paper, *_), mark in zip(rows, marks, strict=True)
        for id_ in (
            paper.id,
            catalogue.by_former_id.get(paper.id),
            catalogue.by_doi.get(doi_key(paper) or ""),
            catalogue.by_fingerprint.get(mark),
        )
        if id_ and id_ in catalogue.ids
    }
    matcher = _Matcher(catalogue, dict(fetch(likely)))
    for row in rows:
        if not row.proposed_id:
            matcher.add_named(row)
    for row, mark in zip(rows, marks, strict=True):
        if row.proposed_id:
            matcher.add_record(row, mark)
    return matcher.result


class _Matcher:
    def __init__(self, catalogue: Catalogue, papers: dict[str, Paper]) -> None:
        self.result = Matched()
        self._catalogue, self._papers = catalogue, papers
        self._named: dict[str, str] = {}  # the place of each paper's first row in this import
        self._recorded: dict[str, str] = {}
        self._copies: Counter[str] = Counter()
        self._numbers: dict[str, count[int]] = {}

    def add_named(self, row: PaperRow) -> None:
        paper, catalogue = row.paper, self._catalogue
        twin = catalogue.by_doi.get(doi_key(paper) or "", paper.id)
        if paper.id not in catalogue.ids:
            if same := self._with_its_id(paper):
                return self._join(row, same)
            if twin != paper.id and twin not in self._named:
                self._warn(row, f"{paper.id!r} has the DOI of {twin!r}, and is merged into it")
                return self._join(row, twin)
        if twin != paper.id:  # one sheet may list a paper twice on purpose, or by a slip in a DOI
            self._warn(row, f"{paper.id!r} and {twin!r} have one DOI; see `dileo duplicates`")
        self._named.setdefault(paper.id, row.where)
        return self._store(row, filled(paper, self._papers.get(paper.id, paper)))

    def add_record(self, row: PaperRow, mark: str) -> None:
        paper, catalogue = row.paper, self._catalogue
        seen = catalogue.by_fingerprint.get(mark)
        id_ = seen or catalogue.by_doi.get(doi_key(paper) or "") or self._with_its_id(paper)
        if id_:
            title = self._papers[id_].title
            if not seen and _differ(title, paper.title):
                self._warn(row, f"merged by its DOI into {id_!r}, which is titled {title!r}")
            elif id_ in self._recorded:
                self._warn(row, f"merged into {id_!r}, the same paper as {self._recorded[id_]}")
            self._join(row, id_)
        else:
            id_ = self._free_id(paper.id)
            if id_ != paper.id:
                self._warn(row, f"the key {paper.id!r} is repeated; this paper becomes {id_!r}")
                row = row._replace(paper=replace(paper, id=id_))
            self._store(row, row.paper)
        catalogue.by_fingerprint[mark] = id_
        self._recorded.setdefault(id_, row.where)
        file = row.where.rpartition(", ")[0] or row.where
        self._copies[mark + file] += 1
        self.result.records.append((id_, f"{mark} {self._copies[mark + file]} {file}"))

    def _with_its_id(self, paper: Paper) -> str | None:
        """The paper that has or had this id, unless its details show it to be another."""
        holder = self._papers.get(paper.id) or self._papers.get(
            self._catalogue.by_former_id.get(paper.id, "")
        )
        if holder is None:
            return None
        dois = doi_key(holder), doi_key(paper)
        if all(dois):
            return holder.id if dois[0] == dois[1] else None
        years_differ = holder.year and paper.year and abs(holder.year - paper.year) > 1
        return None if years_differ or _differ(holder.title, paper.title) else holder.id

    def _taken(self, id_: str) -> bool:
        return id_ in self._catalogue.ids or id_ in self._catalogue.by_former_id

    def _free_id(self, wanted: str) -> str:
        if not self._taken(wanted):
            return wanted
        numbers = self._numbers.setdefault(wanted, count(2))
        return next(id_ for n in numbers if not self._taken(id_ := f"{wanted}-{n}"))

    def _join(self, row: PaperRow, id_: str) -> None:
        paper, former = self._papers[id_], row.paper.id
        if not self._taken(former):
            self._catalogue.by_former_id[former] = self.result.former_ids[former] = id_
        self._store(row._replace(paper=lacking(paper, row.paper)), filled(paper, row.paper))

    def _store(self, row: PaperRow, whole: Paper) -> None:
        self.result.rows.append(row)
        self._papers[whole.id] = whole
        self._catalogue.ids.add(whole.id)
        if doi := doi_key(whole):
            self._catalogue.by_doi.setdefault(doi, whole.id)

    def _warn(self, row: PaperRow, message: str) -> None:
        self.result.problems.append(Problem(row.where, message, "warning"))


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other and folded(one) != folded(other))
