"""Recognising a file that was imported before: under another name, or in a damaged version.

A name alone proves nothing, since databases give every export the same one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dileo.corpus.citations import Citation
from dileo.corpus.evidence import Evidence, Title
from dileo.model.records import Paper

Fetch = Callable[[Iterable[str]], Mapping[str, Paper]]
_FEW = 20  # records that may be corrected by hand in a file of any size


class Record(NamedTuple):
    """One entry of an imported file."""

    paper: str
    mark: str  # its fingerprint
    copy: str  # a file may hold the same entry twice
    file: str
    damaged: bool = False

    @property
    def text(self) -> str:
        return f"{self.mark} {self.copy} {self.file}"


@dataclass
class Correction:
    retired: list[Record] = field(default_factory=list)  # they no longer count in the flow
    corrected: dict[str, str] = field(default_factory=dict)  # a new record's mark, and its paper
    phantoms: set[str] = field(default_factory=set)  # papers that were only a slip


def is_repeat(marks: Sequence[str], earlier: Iterable[Sequence[Record]], retired: set[str]) -> bool:
    """Whether a file has the records of an earlier one, or of a version since corrected."""
    counted, known = Counter(marks), set(retired)
    for records in earlier:
        if len(records) == len(marks) and Counter(record.mark for record in records) == counted:
            return True
        known.update(record.mark for record in records)
    return not retired.isdisjoint(marks) and known.issuperset(marks)


def correction(
    file: str, new: Mapping[str, Paper], old: Sequence[Record], fetch: Fetch
) -> Correction | None:
    """What `file` mends, if it is a later version of `old`. `new` has its papers by their marks."""
    renamed = old[0].file != file
    if renamed and not any(record.damaged for record in old):
        return None
    same = [record for record in old if record.mark in new]
    gone = [record for record in old if record.mark not in new]
    edited = sum(not record.damaged for record in gone)
    if 2 * edited >= len(old) and (renamed or edited > _FEW):
        return None
    papers, marks = fetch(record.paper for record in gone), {record.mark for record in old}
    index: dict[Hashable, dict[str, Citation]] = defaultdict(dict)
    for mark in new.keys() - marks if gone else ():
        citation = Citation(new[mark])
        for key in _keys(citation):
            index[key][mark] = citation
    found, mostly_same = Correction(same.copy()), 2 * len(same) >= len(old)
    for record in (record for record in gone if record.paper in papers):
        before = Citation(papers[record.paper])
        near = {mark: c for key in _keys(before) for mark, c in index[key].items()}
        slips = 2 if record.damaged else int(mostly_same)
        mends = [
            mark for mark, c in near.items() if _mends(Evidence(before, c), slips, record.damaged)
        ]
        if len(mends) == 1 and mends[0] not in found.corrected:
            found.corrected[mends[0]] = record.paper
        elif record.damaged and not before.doi and (mends or not before.letters):
            found.phantoms.add(record.paper)
        elif renamed:
            return None
        else:
            continue
        found.retired.append(record)
    return found if 2 * (len(same) + len(found.corrected)) >= len(old) else None


def _keys(citation: Citation) -> Iterator[Hashable]:
    paper = citation.paper
    keys = (
        paper.id,
        citation.doi,
        citation.letters[:6],
        citation.letters[-12:],
        *paper.authors[:1],
    )
    return filter(None, keys)


def _mends(e: Evidence, slips: int, damaged: bool) -> bool:
    """Whether the second is the first, with at most `slips` other details put right."""
    details = (e.doi, e.authors, e.year, e.venue, e.volume, e.pages, not e.other_issue)
    if e.other_numbers or details.count(False) > (
        0 if e.venue is False or e.authors is False else slips
    ):
        return False
    if e.title >= Title.MISSPELT or (e.doi and e.one_by_doi) or (e.same_place and e.authors):
        return True
    cut_off = e.other.letters.startswith(e.one.letters) or e.one.letters.startswith(e.other.letters)
    return damaged and cut_off and False not in details and bool(e.titled or e.authors)
