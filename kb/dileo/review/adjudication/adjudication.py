"""`study.adjudication`: cross-checking coders' work, and settling it into the accepted coding."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.model.prose import counted, some
from dileo.model.provenance import stage_record
from dileo.model.records import Annotation, Quote, Statement, of_paper
from dileo.model.terms import Term
from dileo.model.vocabulary import DS, PROV, TYPE, coder_graph, mint, paper_id, paper_iri
from dileo.review.adjudication import comparison
from dileo.review.adjudication.comparison import ByCoder, Difference
from dileo.review.codings import Codings
from dileo.review.codings.resolver import Resolver, with_ends
from dileo.review.people import UNNAMED, People, is_model, model_name
from dileo.review.screening import Screening

if TYPE_CHECKING:
    from dileo.review.adjudication.agreement import CodingAgreement

GRAPH = mint("graph", "adjudication")
_SAMPLE_SHARE = 0.2


class Adjudication:
    """Coders' own codings are never changed here. A language model takes part only if named."""

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        people: People,
        codings: Codings,
        screening: Screening,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._codings = codings
        self._screening = screening

    def coders(self) -> list[str]:
        """Everyone who has a coding to compare."""
        with self._workspace.session():
            return sorted(self._coded())

    def sample(self, size: int | None = None, seed: int = 0) -> list[str]:
        """Draw coded papers for a second coder, by default a fifth, and record the draw.

        A larger sample with the same seed contains the smaller one.

        Args:
            size: How many papers.
            seed: The same seed draws the same papers.
        """
        with self._workspace.session():
            coded = (
                self._codings.coded().union(*self._coded().values()) - self._screening.excluded()
            )
            size = ceil(len(coded) * _SAMPLE_SHARE) if size is None else size
            if not 0 < size <= len(coded):
                raise DileoError(f"cannot draw {counted(size, 'paper')}: {len(coded)} are coded")
            drawn = sorted(sorted(coded, key=lambda paper: _digest(f"{seed} {paper}"))[:size])
            node, change = mint("sample", str(seed), _digest(repr(drawn))), Change()
            if not self._workspace.db.describe([node], GRAPH):
                said = [(TYPE, DS.Sample), (DS.seed, terms.literal(seed))]
                said += [(DS.member, paper_iri(paper)) for paper in drawn]
                for predicate, term in (*said, (PROV.generatedAtTime, terms.now())):
                    change.add(node, predicate, term, GRAPH)
                self._workspace.commit(change)
        return drawn

    def sampled(self) -> set[str]:
        """The papers of every sample drawn so far."""
        pattern = terms.in_graph(GRAPH, "?sample ds:member ?paper")
        rows = self._workspace.db.select(f"SELECT ?paper {{ {pattern} }}")
        return {paper_id(paper) or "" for (paper,) in rows}

    def waiting(self, papers: Iterable[str] | None = None) -> dict[str, list[Difference]]:
        """The papers with two codings or more that have not been adjudicated as they now stand.

        Args:
            papers: Only these.
        """
        with self._workspace.session():
            papers = None if papers is None else self._papers.resolve(papers)
            codings, settled = self._compared(papers), self._records(DS.comparedCodings)
            waiting = [p for p, found in codings.items() if settled.get(p) != _version(found)]
            accepted, quotes = self._codings.statements(waiting), self.quotes(waiting)
        return {
            p: comparison.differences(codings[p], accepted.get(p, set()), quotes.get(p, ()))
            for p in waiting
        }

    def quotes(self, papers: Iterable[str]) -> dict[str, list[Quote]]:
        """Everyone's quotes and notes on these papers, the accepted coding's included.

        Args:
            papers: Their ids.
        """
        found: dict[str, dict[Quote, None]] = defaultdict(dict)
        with self._workspace.session():
            papers = list(papers)
            for coder in (*filterfalse(is_model, self._codings.coders()), None):
                for quote in self._codings.quotes(coder, papers):
                    found[quote.paper][quote] = None
        return {paper: list(quotes) for paper, quotes in found.items()}

    def differences(self, paper: str | None = None) -> list[Difference]:
        """What is left to adjudicate, in one paper or in all.

        Args:
            paper: Its id, a former id or its DOI.
        """
        papers = None if paper is None else [paper]
        return [difference for found in self.waiting(papers).values() for difference in found]

    def adjudicate(self, paper: str, keep: Iterable[Statement], by: str) -> list[Annotation]:
        """Make what all coders share, and `keep`, the paper's accepted coding, and return that.

        Args:
            paper: Its id, a former id or its DOI.
            keep: The disputed classes, links, values and no-answers to keep.
            by: Who adjudicates.
        """
        with self._workspace.session():
            self.adjudicate_many({paper: keep}, by)
            return sorted(self._codings.get(paper), key=repr)

    def adjudicate_many(self, keep: Mapping[str, Iterable[Statement]], by: str) -> None:
        """The same for several papers, all or none.

        Args:
            keep: For each paper, what to keep of the disputed.
            by: Who adjudicates.
        """
        if not by.strip() or is_model(by):
            raise DileoError("an adjudication needs the name of the person who makes it")
        change = Change()
        with self._workspace.session():
            keep = dict(zip(self._papers.resolve(keep), keep.values(), strict=True))
            codings = self._compared(keep)
            if lone := sorted(keep.keys() - codings.keys()):
                raise DileoError(f"two coders have not coded {some(lone)}")
            originals = {p: found[UNNAMED] for p, found in codings.items() if UNNAMED in found}
            first = self._codings.quotes(None, originals)
            self._stage_copies(originals, {}, first, change, UNNAMED, None)
            agreed = {p: set.intersection(*found.values()) for p, found in codings.items()}
            quotes = [quote for found in self.quotes(keep).values() for quote in found]
            kept = {p: [*agreed[p], *keep[p]] for p in keep}
            self._stage_copies(kept, codings, quotes, change, None, by)
            self._stage_records(codings, by, change, compared=True)
            self._workspace.commit(change)

    def settle(
        self,
        by: str,
        papers: Iterable[str] | None = None,
        *,
        prefer: str | None = None,
        sheet: Path | str | None = None,
    ) -> tuple[list[str], dict[str, list[Difference]]]:
        """Adjudicate what needs no question; return those papers, and the ones that still wait.

        They are the papers on which the coders agree, and those that the coder to `prefer` has
        coded, or that are marked in a `sheet` of differences.

        Args:
            by: Who adjudicates.
            papers: Only these.
            prefer: The coder whose choice settles each difference.
            sheet: A sheet of differences with its column `keep` filled in.
        """
        from dileo.review.adjudication.difference_sheet import read_choices

        if prefer and sheet:
            raise DileoError("settle as one coder did or from a sheet, not both")
        with self._workspace.session():
            waiting = self.waiting(papers)
            keep: dict[str, list[Statement]] = {p: [] for p, found in waiting.items() if not found}
            if sheet:
                keep |= read_choices(Path(sheet), waiting)
            elif prefer:
                keep |= comparison.preferring(self._spelling(prefer), waiting)
            self.adjudicate_many(keep, by)
        return list(keep), {paper: found for paper, found in waiting.items() if paper not in keep}

    def accept(
        self,
        coder: str,
        papers: Iterable[str] | None = None,
        replace: bool = False,
        by: str | None = None,
    ) -> list[str]:
        """Copy a coder's work to the accepted coding, and return the papers that took it.

        A paper that has accepted annotations is left alone, unless `replace` is set.

        Args:
            coder: Whose work.
            papers: Only these.
            replace: Also replace annotations that are already accepted.
            by: The person who accepts it. A language model's work needs one.
        """
        change = Change()
        with self._workspace.session():
            coder = self._spelling(coder)
            by = self._codings.spelled(by) or coder
            if is_model(by):
                raise DileoError(
                    f"only a person can accept the work of {coder}; name one with --by"
                )
            coded = self._codings.started(coder)
            wanted = coded if papers is None else set(self._papers.resolve(papers))
            if uncoded := sorted(wanted - coded):
                raise DileoError(f"{coder} has not coded {some(uncoded)}")
            taken = wanted if replace else wanted - self._codings.coded()
            codings = self._codings.statements(taken, coder)
            sources = {paper: {coder: coding} for paper, coding in codings.items()}
            quotes = self._codings.quotes(coder, taken)
            self._stage_copies(codings, sources, quotes, change, None, coder)
            self._stage_records(sources, by, change, compared=False)
            self._workspace.commit(change)
        return sorted(codings)

    def agreement(self, coders: Sequence[str] | None = None) -> CodingAgreement:
        """On the papers that two coders or more have coded, before any adjudication.

        Args:
            coders: Only these; a language model counts only if it is named here.
        """
        from dileo.review.adjudication.agreement import coding_agreement

        with self._workspace.session():
            self._workspace.require_settled()
            papers = list(self._compared(None, coders).values())
        return coding_agreement(papers, self._workspace.ontology)

    def _stage_copies(
        self,
        codings: Mapping[str, Iterable[Statement]],
        sources: Mapping[str, ByCoder],
        quotes: Iterable[Quote],
        change: Change,
        coder: str | None,
        by: str | None,
    ) -> None:
        """Make these the papers' whole codings, each statement with the quotes for it.

        What the accepted coding says of fields that the `sources` leave open stays.
        """
        records: dict[str, list[Statement | Quote]] = {p: [*found] for p, found in codings.items()}
        resolve = Resolver(self._workspace.ontology)
        kept = {
            end
            for paper, found in codings.items()
            for each in found
            for end in with_ends(of_paper(resolve(each) or each, paper))
        }
        for paper, held in self._codings.statements(sources).items():
            others = comparison.unasked(sources[paper], held)
            records[paper] += [each for each in others if with_ends(each) - {each} <= kept]
        for quote in quotes:
            if quote.about in kept:
                records[quote.paper].append(quote)
        self._codings.stage_replace(records, change, coder, by, "everything")

    def _spelling(self, coder: str) -> str:
        known = [*self.coders(), *filter(is_model, self._codings.coders())]
        for name in known:
            if name_key(name) in (name_key(coder), name_key(model_name(coder))):
                return name
        raise DileoError(f"no coder is named {coder!r}; the study has {', '.join(known) or 'none'}")

    def _coded(self) -> dict[str, set[str]]:
        """Each coder's papers. Where named coders never overlap, they check the accepted coding."""
        codings = self._codings
        coded = {coder: codings.started(coder) for coder in filterfalse(is_model, codings.coders())}
        times = Counter(p for coder, papers in coded.items() if coder != UNNAMED for p in papers)
        if max(times.values(), default=0) == 1:
            original = (codings.coded() & times.keys()) - self._records(TYPE).keys()
            coded[UNNAMED] = original | coded.get(UNNAMED, set())
        return {coder: papers for coder, papers in coded.items() if papers}

    def _compared(
        self, papers: Iterable[str] | None, coders: Sequence[str] | None = None
    ) -> dict[str, ByCoder]:
        coded = self._coded()
        if coders is not None:
            chosen = self._people.find(coders)
            coded = {coder: found for coder, found in coded.items() if coder in chosen}
            coded |= {model: self._codings.started(model) for model in filter(is_model, chosen)}
        counts = Counter(paper for found in coded.values() for paper in found)
        compared: dict[str, dict[str, set[Statement]]] = {
            paper: {} for paper in sorted(counts if papers is None else papers) if counts[paper] > 1
        }
        for coder in sorted(coded):
            wanted = coded[coder] & compared.keys()
            found = self._codings.statements(wanted, coder)
            found |= self._codings.statements(wanted - found.keys())
            for paper, coding in found.items():
                compared[paper][coder] = coding
        return dict(compared)

    def _records(self, predicate: Term) -> dict[str, str]:
        pattern = terms.in_graph(GRAPH, f"?record ds:paper ?paper ; {predicate} ?value")
        rows = self._workspace.db.select(f"SELECT ?paper ?value {{ {pattern} }}")
        return {paper_id(paper) or "": terms.value(value) for paper, value in rows}

    def _stage_records(
        self, sources: Mapping[str, ByCoder], by: str, change: Change, *, compared: bool
    ) -> None:
        """Where each paper's accepted coding came from."""
        nodes = {paper: paper_iri(paper, "adjudication", "record") for paper in sources}
        change.remove(self._workspace.db.describe(nodes.values(), GRAPH))
        for paper, codings in sources.items():
            details = [(PROV.wasDerivedFrom, coder_graph(coder)) for coder in codings]
            if compared:
                details.append((DS.comparedCodings, terms.text(_version(codings))))
            stage_record(change, nodes[paper], DS.Adjudication, GRAPH, by, details)


def _version(codings: ByCoder) -> str:
    return _digest(repr(sorted((c, repr(a[1:])) for c, coding in codings.items() for a in coding)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
