"""`study.adjudication`: cross-checking coders' work, and settling it into the accepted coding."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from typing import TYPE_CHECKING

from dileo import terms
from dileo.adjudication import comparison
from dileo.adjudication.comparison import ByCoder, Difference
from dileo.change import Change
from dileo.errors import DileoError
from dileo.records import Annotation
from dileo.terms import Term
from dileo.vocabulary import DS, PROV, TYPE, coder_graph, mint, paper_id, paper_iri, person_iri

if TYPE_CHECKING:
    from dileo.adjudication.agreement import CodingAgreement
    from dileo.study import Study

GRAPH = mint("graph", "adjudication")
UNNAMED = "unnamed"  # the coder of a first coding that went straight into the accepted one
_SAMPLE_SHARE = 0.2


class Adjudication:
    """Coders' own codings are never changed here."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def coders(self) -> list[str]:
        """Everyone who has a coding to compare."""
        with self._study.session():
            return sorted(self._coded())

    def sample(self, size: int | None = None, seed: int = 0) -> list[str]:
        """Draw coded papers for a second coder, by default a fifth, and record the draw.

        A larger sample with the same seed contains the smaller one.
        """
        study = self._study
        with study.session():
            coded = (
                study.codings.coded().union(*self._coded().values()) - study.screening.excluded()
            )
            size = ceil(len(coded) * _SAMPLE_SHARE) if size is None else size
            if not 0 < size <= len(coded):
                raise DileoError(f"cannot draw {size} papers: {len(coded)} are coded")
            drawn = sorted(sorted(coded, key=lambda paper: _digest(f"{seed} {paper}"))[:size])
            node, change = mint("sample", str(seed), _digest(repr(drawn))), Change()
            if not study.db.describe([node], GRAPH):
                details = [(TYPE, DS.Sample), (DS.seed, terms.literal(seed))]
                _record(change, node, [*details, *((DS.member, paper_iri(p)) for p in drawn)])
                study.commit(change)
        return drawn

    def sampled(self) -> set[str]:
        """The papers of every sample drawn so far."""
        pattern = terms.in_graph(GRAPH, "?sample ds:member ?paper")
        rows = self._study.db.select(f"SELECT ?paper {{ {pattern} }}")
        return {paper_id(paper) or "" for (paper,) in rows}

    def waiting(self, papers: Iterable[str] | None = None) -> dict[str, list[Difference]]:
        """The papers with two codings or more that have not been adjudicated as they now stand."""
        with self._study.session():
            codings, settled = self._compared(papers), self._records(DS.comparedCodings)
            waiting = [p for p, found in codings.items() if settled.get(p) != _version(found)]
            accepted = self._study.codings.all(None, waiting)
        return {p: comparison.differences(codings[p], accepted.get(p, set())) for p in waiting}

    def differences(self, paper: str | None = None) -> list[Difference]:
        """What is left to adjudicate, in one paper or in all."""
        papers = None if paper is None else [self._study.papers.get(paper).id]
        return [difference for found in self.waiting(papers).values() for difference in found]

    def adjudicate(self, paper: str, keep: Iterable[Annotation], by: str) -> list[Annotation]:
        """Make what all coders share, and `keep`, the paper's accepted coding, and return that."""
        with self._study.session():
            paper = self._study.papers.get(paper).id
            self.adjudicate_many({paper: keep}, by)
            return sorted(self._study.codings.get(paper), key=repr)

    def adjudicate_many(self, keep: Mapping[str, Iterable[Annotation]], by: str) -> None:
        """The same for several papers, all or none."""
        if not by.strip():
            raise DileoError("an adjudication needs the name of whoever makes it")
        study, change = self._study, Change()
        with study.session():
            codings = self._compared(keep)
            for paper in sorted(keep.keys() - codings.keys()):
                raise DileoError(f"{paper} has not been coded by two coders")
            originals = {p: found[UNNAMED] for p, found in codings.items() if UNNAMED in found}
            study.codings.stage_replace(originals, change, UNNAMED)
            agreed = {p: set.intersection(*found.values()) for p, found in codings.items()}
            study.codings.stage_replace({p: [*agreed[p], *keep[p]] for p in keep}, change, by=by)
            self._stage_records(codings, by, change, compared=True)
            study.commit(change)

    def preferring(
        self, coder: str, waiting: Mapping[str, Sequence[Difference]]
    ) -> dict[str, list[Annotation]]:
        """What to keep, to settle as `coder` did those of the waiting papers that they coded."""
        coder = self._spelling(coder)
        return {
            paper: [found.annotation for found in differences if coder in found.coded_by]
            for paper, differences in waiting.items()
            if any(coder in found.coded_by + found.missed_by for found in differences)
        }

    def accept(
        self, coder: str, papers: Iterable[str] | None = None, replace: bool = False
    ) -> list[str]:
        """Copy a coder's work to the accepted coding, and return the papers that took it.

        A paper that has accepted annotations is left alone, unless `replace` is set.
        """
        study, change = self._study, Change()
        with study.session():
            coder = self._spelling(coder)
            coded = study.codings.coded(coder)
            wanted = coded if papers is None else self._ids(papers, coded)
            for paper in sorted(wanted - coded):
                raise DileoError(f"{coder} has not coded {paper}")
            codings = study.codings.all(
                coder, wanted if replace else wanted - study.codings.coded()
            )
            study.codings.stage_replace(codings, change, by=coder)
            sources = {paper: {coder: coding} for paper, coding in codings.items()}
            self._stage_records(sources, coder, change, compared=False)
            study.commit(change)
        return sorted(codings)

    def agreement(self, coders: Sequence[str] | None = None) -> CodingAgreement:
        """On the papers that two coders or more have coded, before any adjudication."""
        from dileo.adjudication.agreement import coding_agreement

        with self._study.session():
            papers = list(self._compared(None, coders).values())
        return coding_agreement(papers, self._study.ontology)

    def _ids(self, papers: Iterable[str], known: set[str]) -> set[str]:
        return {p if p in known else self._study.papers.get(p).id for p in papers}

    def _spelling(self, coder: str) -> str:
        known = self.coders()
        for name in known:
            if name.casefold() == coder.casefold():
                return name
        raise DileoError(f"no coder is named {coder!r}; the study has {', '.join(known) or 'none'}")

    def _coded(self) -> dict[str, set[str]]:
        """Each coder's papers. Where named coders never overlap, they check the accepted coding."""
        codings = self._study.codings
        coded = {coder: codings.coded(coder) for coder in codings.coders()}
        named = Counter(p for coder, papers in coded.items() if coder != UNNAMED for p in papers)
        if max(named.values(), default=0) == 1:
            original = (codings.coded() & named.keys()) - self._records(TYPE).keys()
            coded[UNNAMED] = original | coded.get(UNNAMED, set())
        return {coder: papers for coder, papers in coded.items() if papers}

    def _compared(
        self, papers: Iterable[str] | None, coders: Sequence[str] | None = None
    ) -> dict[str, ByCoder]:
        coded = self._coded()
        if coders is not None:
            named = set(map(str.casefold, coders))
            coded = {coder: found for coder, found in coded.items() if coder.casefold() in named}
        counts = Counter(paper for found in coded.values() for paper in found)
        compared: dict[str, dict[str, set[Annotation]]] = {
            paper: {} for paper in sorted(counts if papers is None else papers) if counts[paper] > 1
        }
        for coder in sorted(coded):
            wanted = coded[coder] & compared.keys()
            found = self._study.codings.all(coder, wanted)
            found |= self._study.codings.all(None, wanted - found.keys())
            for paper, coding in found.items():
                compared[paper][coder] = coding
        return dict(compared)

    def _records(self, predicate: Term) -> dict[str, str]:
        pattern = terms.in_graph(GRAPH, f"?record ds:paper ?paper ; {predicate} ?value")
        rows = self._study.db.select(f"SELECT ?paper ?value {{ {pattern} }}")
        return {paper_id(paper) or "": terms.value(value) for paper, value in rows}

    def _stage_records(
        self, sources: Mapping[str, ByCoder], by: str, change: Change, *, compared: bool
    ) -> None:
        """Where each paper's accepted coding came from."""
        nodes = {paper: paper_iri(paper, "adjudication", "record") for paper in sources}
        change.remove(self._study.db.describe(nodes.values(), GRAPH))
        for paper, codings in sources.items():
            details = [
                (TYPE, DS.Adjudication),
                (DS.paper, paper_iri(paper)),
                (PROV.wasAttributedTo, person_iri(by)),
                *((PROV.wasDerivedFrom, coder_graph(coder)) for coder in codings),
            ]
            if compared:
                details.append((DS.comparedCodings, terms.text(_version(codings))))
            _record(change, nodes[paper], details)


def _record(change: Change, node: Term, details: Iterable[tuple[Term, Term]]) -> None:
    for predicate, term in (*details, (PROV.generatedAtTime, terms.now())):
        change.add(node, predicate, term, GRAPH)


def _version(codings: ByCoder) -> str:
    return _digest(repr(sorted((c, repr(a[1:])) for c, coding in codings.items() for a in coding)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
