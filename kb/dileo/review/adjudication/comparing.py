"""Reading whose codings of a paper are compared, and what was decided of them before."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse

from dileo.model.records import Annotation, Quote, Statement
from dileo.review.adjudication.comparison import ByCoder, Comparison, quote_fingerprint
from dileo.review.adjudication.groups import Groups, Owner
from dileo.review.adjudication.rulings import Ruling, Rulings
from dileo.review.codings import Codings
from dileo.review.people import UNNAMED, is_model

_AT_ONCE = 2000  # papers


class Comparer:
    """Call it within a session."""

    def __init__(self, codings: Codings, rulings: Rulings) -> None:
        self._codings, self._rulings = codings, rulings

    def started(self) -> dict[str, set[str]]:
        """Each person's papers."""
        codings = self._codings
        return {coder: codings.started(coder) for coder in filterfalse(is_model, codings.coders())}

    def independent(self) -> dict[str, set[str]]:
        """Each coder's papers, for agreement.

        Where named coders never overlap, they check the accepted coding, which takes part as
        `unnamed`. Otherwise that may well be their consensus, and would inflate the agreement.
        """
        coded = self.started()
        times = Counter(p for coder, papers in coded.items() if coder != UNNAMED for p in papers)
        if max(times.values(), default=0) == 1:
            original = (self._codings.coded() & times.keys()) - self._rulings.papers()
            coded[UNNAMED] = original | coded.get(UNNAMED, set())
        return {coder: papers for coder, papers in coded.items() if papers}

    def for_agreement(self, coded: dict[str, set[str]]) -> dict[str, ByCoder]:
        counts = Counter(paper for found in coded.values() for paper in found)
        compared: dict[str, dict[str, set[Statement]]] = {
            paper: {} for paper in sorted(counts) if counts[paper] > 1
        }
        for coder in sorted(coded):
            wanted = coded[coder] & compared.keys()
            found = self._codings.statements(wanted, coder)
            found |= self._codings.statements(wanted - found.keys())
            for paper, coding in found.items():
                compared[paper][coder] = coding
        return dict(compared)

    def comparable(self) -> set[str]:
        """The papers with two people's codings, or with one and an accepted or settled one."""
        counts = Counter(paper for papers in self.started().values() for paper in papers)
        accepted = self._codings.coded() if counts else set()
        several = {paper for paper, count in counts.items() if count + (paper in accepted) > 1}
        return several | self._rulings.papers()

    def compare(
        self, papers: Collection[str], only: str | None = None
    ) -> Iterator[tuple[Comparison, Ruling]]:
        """Of those papers that can be adjudicated; or, with `only`, that this coder has coded."""
        ids = sorted(papers)
        for start in range(0, len(ids), _AT_ONCE):
            yield from self._compare(ids[start : start + _AT_ONCE], only)

    def _compare(
        self, papers: Sequence[str], only: str | None
    ) -> Iterator[tuple[Comparison, Ruling]]:
        rulings = self._rulings.read(papers)
        held: dict[str, dict[Owner, set[Statement]]] = {paper: {} for paper in papers}
        quotes: dict[str, list[tuple[Owner, Quote]]] = defaultdict(list)
        for owner in (None, *([only] if only else self._codings.coders())):
            # A language model takes part where its work was accepted.
            takes_all = only or not (owner and is_model(owner))
            wanted = [p for p in papers if takes_all or owner in rulings[p].sources]
            found = self._codings.statements(wanted, owner)
            for paper in wanted:
                if paper in found or owner is None or owner in rulings[paper].sources:
                    held[paper][owner] = found.get(paper, set())
            for quote in self._codings.quotes(owner, found):
                quotes[quote.paper].append((owner, quote))
        for paper, stored in held.items():
            ruling, groups = rulings[paper], Groups(stored, rulings[paper].matches)
            accepted = groups.coding(None, stored[None])
            as_stored = {coder: coding for coder, coding in stored.items() if coder}
            codings = {coder: groups.coding(coder, coding) for coder, coding in as_stored.items()}
            if not only and len(codings) == 1 and not ruling.sources:
                if UNNAMED in codings or not any(isinstance(a, Annotation) for a in accepted):
                    continue
                codings = dict(sorted({**codings, UNNAMED: accepted}.items()))
            if codings:
                seen = ruling.seen(codings, accepted, as_stored)
                compared = Comparison(paper, codings, accepted, groups, seen)
                evidence = [(owner, groups.quote(owner, quote)) for owner, quote in quotes[paper]]
                yield _with_quotes(compared, evidence, ruling), ruling


def _with_quotes(
    found: Comparison, quotes: Sequence[tuple[Owner, Quote]], ruling: Ruling
) -> Comparison:
    """Less those that were accepted, and that their coder or an editor has since taken out."""
    now: dict[Owner, set[str]] = {owner: set() for owner in (None, *found.codings)}
    for owner, quote in quotes:
        now[owner].add(quote_fingerprint(quote))
    evidence, requoted = dict[Quote, None](), False
    for owner, quote in quotes:
        key, is_current = quote_fingerprint(quote), True
        if owner is None:
            if (coder := quote.by) and quote.about in found.codings.get(coder, ()):
                is_current = key in now[coder] or not ruling.had(coder, quote)
                requoted |= not is_current
        elif key in now[None]:
            is_current = owner != UNNAMED  # whose quotes are copies of the accepted ones
        elif (
            owner in ruling.fingerprints and quote.about in found.accepted - ruling.rejected[owner]
        ):
            is_current = not ruling.had(owner, quote)
            requoted |= is_current
        if is_current:
            evidence[quote] = None
    quoted = {coder: now[coder] for coder in found.codings}
    return replace(found, quotes=[*evidence], quoted=quoted, requoted=requoted)
