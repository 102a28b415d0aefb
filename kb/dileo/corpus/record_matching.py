"""Deciding, for each incoming record, whether it is a paper that the study already has."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import count

from dileo.corpus.citations import Citation
from dileo.corpus.corrections import Correction, Fetch, Record, correction, is_repeat
from dileo.corpus.evidence import Evidence
from dileo.model.errors import Problem
from dileo.model.identity import doi_key, fingerprint, folded
from dileo.model.prose import counted
from dileo.model.records import Paper, PaperRow

_DETAILS = [detail.name for detail in fields(Paper) if detail.name != "id"]
_COMPARED = 200  # papers that share a DOI or a title, such as a book's chapters


@dataclass
class Catalogue:
    """The ways to find a stored paper's id."""

    ids: set[str]
    by_doi: dict[str, list[str]]
    by_former_id: dict[str, str]
    records: list[Record]
    retired: dict[str, str]  # by the marks of damaged records that were corrected
    by_title: Mapping[str, list[str]]  # folded; only needed for screened rows
    by_document: Mapping[str, str]  # papers that are only a full text, by their records' places


@dataclass
class Matched:
    rows: list[PaperRow] = field(default_factory=list)  # under stored ids, with what to write
    records: list[Record] = field(default_factory=list)
    former_ids: dict[str, str] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)  # the papers of the screened rows
    corrections: list[Correction] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def lacking(paper: Paper, source: Paper) -> Paper:
    """`paper`'s id, with just those details of `source` that it has not."""
    return Paper(paper.id, **{n: getattr(source, n) for n in _DETAILS if not getattr(paper, n)})


def filled(paper: Paper, source: Paper) -> Paper:
    return Paper(paper.id, **{n: getattr(paper, n) or getattr(source, n) for n in _DETAILS})


def match(rows: Sequence[PaperRow], catalogue: Catalogue, fetch: Fetch) -> Matched:
    """Rows with ids that the user gave come first, so that those ids win over citation keys."""
    files: dict[str, list[tuple[PaperRow, str]]] = defaultdict(list)
    for row in rows:
        if row.proposed_id:
            files[row.where.rpartition(", ")[0] or row.where].append((row, fingerprint(row.paper)))
    matcher = _Matcher(catalogue, fetch)
    matcher.load(rows, [mark for marked in files.values() for _, mark in marked])
    for file, marked in files.items():
        matcher.correct(file, marked)
    for row in rows:
        if not row.proposed_id:
            matcher.add_named(row)
    for file, marked in files.items():
        matcher.add_file(file, marked)
    return matcher.result


class _Matcher:
    def __init__(self, catalogue: Catalogue, fetch: Fetch) -> None:
        self.result = Matched()
        self._catalogue, self._fetch = catalogue, fetch
        self._papers: dict[str, Paper] = {}
        self._by_mark = catalogue.retired | {r.mark: r.paper for r in catalogue.records}
        self._files: dict[str, list[Record]] = defaultdict(list)
        for record in catalogue.records:
            self._files[record.file].append(record)
        self._named: set[str] = set()
        self._recorded: dict[str, str] = {}  # the place of each paper's first record in this import
        self._numbers: dict[str, count[int]] = {}

    def load(self, rows: Sequence[PaperRow], marks: Sequence[str]) -> None:
        """Fetch at once every stored paper that a row may turn out to be."""
        catalogue = self._catalogue
        likely = {*map(self._by_mark.get, marks), *catalogue.by_document.values()}
        for row in rows if catalogue.ids else ():
            paper = row.paper
            likely.update((paper.id, catalogue.by_former_id.get(paper.id)), self._namesakes(row))
            likely.update(catalogue.by_doi.get(doi_key(paper) or "", ()))
        self._papers.update(self._fetch(catalogue.ids.intersection(likely)))

    def correct(self, file: str, marked: list[tuple[PaperRow, str]]) -> None:
        """Let a file replace what an earlier version of it brought."""
        if not self._files or self._repeats(marked):
            return
        rows = {mark: row for row, mark in marked}
        new = {mark: row.paper for mark, row in rows.items()}
        for old in list(self._files.values()):
            found = correction(file, new, old, self._fetch) if old else None
            if not found or not (found.corrected or found.phantoms or any(r.damaged for r in old)):
                continue
            self.result.corrections.append(found)
            retired = set(found.retired)
            self._files[old[0].file] = [record for record in old if record not in retired]
            self._papers.update(self._fetch(set(found.corrected.values()) - self._papers.keys()))
            for mark, id_ in found.corrected.items():
                self._by_mark[mark] = id_
                self._overwrite(rows[mark], id_)
            mended = counted(len(found.corrected) + len(found.phantoms), "record")
            message = f"it replaces the earlier {old[0].file}, and corrects {mended}"
            self.result.problems.append(Problem(file, message, "warning"))

    def add_named(self, row: PaperRow) -> None:
        paper, twin = row.paper, self._with_its_doi(row.paper) or row.paper.id
        if paper.id not in self._catalogue.ids:
            if same := self._with_its_id(paper):
                return self._join(row, same)
            if twin != paper.id and twin not in self._named:
                self._warn(row, f"{paper.id!r} has the DOI of {twin!r}, and is merged into it")
                return self._join(row, twin)
            if twin == paper.id and (same := self._with_its_title(row)):
                return self._join(row, same)
        if twin != paper.id:  # one sheet may list a paper twice on purpose, or by a slip in a DOI
            self._warn(row, f"{paper.id!r} and {twin!r} have one DOI; see `dileo duplicates`")
        self._named.add(paper.id)
        return self._store(row, filled(paper, self._papers.get(paper.id, paper)))

    def add_file(self, file: str, marked: list[tuple[PaperRow, str]]) -> None:
        replaced = {record.paper for found in self.result.corrections for record in found.retired}
        repeat, known = self._repeats(marked), self._catalogue.ids - replaced
        copies: Counter[str] = Counter()
        records = []
        for row, mark in marked:
            id_ = self._by_mark[mark] = self._add_record(row, mark, quietly=repeat)
            copies[mark] += 1
            # A paper that comes back from a screening tool was not found a second time.
            if not (repeat or (row.screened and id_ in known)):
                records.append(Record(id_, mark, str(copies[mark]), file, row.damaged))
        self.result.records += records
        self._files[file] = list(dict.fromkeys(self._files[file] + records))

    def _add_record(self, row: PaperRow, mark: str, *, quietly: bool) -> str:
        paper = row.paper
        id_ = self._by_mark.get(mark) or self._with_its_doi(paper) or self._with_its_id(paper)
        if id_ := id_ or self._with_its_title(row):
            title = self._papers[id_].title
            if mark not in self._by_mark and _differ(title, paper.title):
                self._warn(row, f"merged by its DOI into {id_!r}, which is titled {title!r}")
            elif id_ in self._recorded and not quietly:
                name = title or id_
                self._warn(row, f"merged into {name!r}, the same paper as {self._recorded[id_]}")
            self._join(row, id_)
        elif (id_ := self._catalogue.by_document.get(row.where)) and id_ not in self._recorded:
            self._overwrite(row, id_)
        else:
            id_ = self._free_id(paper.id)
            if sharers := self._catalogue.by_doi.get(doi_key(paper) or ""):
                self._warn(
                    row,
                    f"{id_!r} has the DOI of {sharers[0]!r}, but seems another work, and is kept",
                )
            elif id_ != paper.id:
                self._warn(row, f"the key {paper.id!r} is repeated; this paper becomes {id_!r}")
            row = row if id_ == paper.id else row._replace(paper=replace(paper, id=id_))
            self._store(row, row.paper)
        self._recorded.setdefault(id_, row.where)
        return id_

    def _repeats(self, marked: list[tuple[PaperRow, str]]) -> bool:
        marks = [mark for _, mark in marked]
        return is_repeat(marks, self._files.values(), set(self._catalogue.retired))

    def _with_its_doi(self, paper: Paper) -> str | None:
        ids = self._catalogue.by_doi.get(doi_key(paper) or "", [])
        if (
            paper.id in ids
            and not _differ(self._papers[paper.id].title, paper.title)
            and len(ids) > 1
        ):
            ids = [paper.id, *ids]
        return next(
            (i for i in ids[:_COMPARED] if _evidence(self._papers[i], paper).one_by_doi), None
        )

    def _with_its_id(self, paper: Paper) -> str | None:
        """The paper that has or had this id, unless its details show it to be another."""
        holder = self._papers.get(paper.id) or self._papers.get(
            self._catalogue.by_former_id.get(paper.id, "")
        )
        if holder is None:
            return None
        e = _evidence(holder, paper)
        if e.doi is not None:
            return holder.id if e.doi and e.one_by_doi else None
        other = e.years_apart > 1 or e.pages is False or e.other_issue
        return None if other or _differ(holder.title, paper.title) else holder.id

    def _namesakes(self, row: PaperRow) -> list[str]:
        title = row.screened and row.paper.title
        return self._catalogue.by_title.get(folded(title), [])[:_COMPARED] if title else []

    def _with_its_title(self, row: PaperRow) -> str | None:
        """Screening tools give records ids of their own, and keep the other details."""
        found = (_evidence(self._papers[id_], row.paper) for id_ in self._namesakes(row))
        ids = [e.one.paper.id for e in found if not e.contradicted and (e.distinctive or e.authors)]
        return ids[0] if len(ids) == 1 else None

    def _taken(self, id_: str) -> bool:
        return id_ in self._catalogue.ids or id_ in self._catalogue.by_former_id

    def _free_id(self, wanted: str) -> str:
        if not self._taken(wanted):
            return wanted
        numbers = self._numbers.setdefault(wanted, count(2))
        return next(id_ for n in numbers if not self._taken(id_ := f"{wanted}-{n}"))

    def _join(self, row: PaperRow, id_: str) -> None:
        paper = self._papers[id_]
        self._alias(row.paper.id, id_)
        self._store(row._replace(paper=lacking(paper, row.paper)), filled(paper, row.paper))

    def _overwrite(self, row: PaperRow, id_: str) -> None:
        paper = replace(row.paper, id=id_)
        self._alias(row.paper.id, id_)
        self._store(row._replace(paper=paper), filled(paper, self._papers[id_]))

    def _alias(self, former: str, id_: str) -> None:
        if not self._taken(former):
            self._catalogue.by_former_id[former] = self.result.former_ids[former] = id_

    def _store(self, row: PaperRow, whole: Paper) -> None:
        self.result.rows.append(row)
        if row.screened:
            self.result.places[row.where] = whole.id
        self._papers[whole.id] = whole
        self._catalogue.ids.add(whole.id)
        if (doi := doi_key(whole)) and whole.id not in self._catalogue.by_doi.setdefault(doi, [])[
            :_COMPARED
        ]:
            self._catalogue.by_doi[doi].append(whole.id)

    def _warn(self, row: PaperRow, message: str) -> None:
        self.result.problems.append(Problem(row.where, message, "warning"))


def _evidence(one: Paper, other: Paper) -> Evidence:
    return Evidence(Citation(one), Citation(other))


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other and folded(one) != folded(other))
