"""`study.adjudication`: cross-checking coders' work, and settling it into the accepted coding."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.model.prose import some
from dileo.model.records import Annotation, Statement, of_paper
from dileo.review.adjudication import samples
from dileo.review.adjudication.comparing import Comparer
from dileo.review.adjudication.comparison import Comparison, Difference, unasked
from dileo.review.adjudication.groups import group_key
from dileo.review.adjudication.queue import Queue
from dileo.review.adjudication.rulings import Ruling, Rulings
from dileo.review.adjudication.settlement import Settlement
from dileo.review.codings import Codings
from dileo.review.codings.resolver import Resolver, with_ends
from dileo.review.people import UNNAMED, People, is_model, model_name
from dileo.review.screening import Screening

if TYPE_CHECKING:
    from dileo.review.adjudication.agreement import CodingAgreement

Choices = Mapping[str, Iterable[Statement]]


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
        self._rulings = Rulings(workspace)
        self._comparer = Comparer(codings, self._rulings)
        self._queue = Queue(workspace, papers, self._comparer)

    def coders(self) -> list[str]:
        """Everyone who has a coding to compare."""
        with self._workspace.session():
            return sorted(self._comparer.independent())

    def sample(self, size: int | None = None, seed: int = 0) -> list[str]:
        """Draw coded papers for a second coder, by default a fifth, and record the draw.

        A larger sample with the same seed contains the smaller one.

        Args:
            size: How many papers.
            seed: The same seed draws the same papers.
        """
        with self._workspace.session():
            coded = self._codings.coded().union(*self._comparer.started().values())
            return samples.draw(self._workspace, coded - self._screening.excluded(), size, seed)

    def sampled(self) -> set[str]:
        """The papers of every sample drawn so far."""
        return samples.members(self._workspace)

    def waiting(self, papers: Iterable[str] | None = None) -> dict[str, list[Difference]]:
        """The papers that wait for adjudication, each with its open differences, if it has any.

        Of a paper that was settled or accepted, those are what coders have changed since.

        Args:
            papers: Only these.
        """
        with self._workspace.session():
            if papers is None:
                return self._queue.all()
            return self._queue.among(self._papers.resolve(papers))

    def differences(self, paper: str | None = None) -> list[Difference]:
        """What is left to adjudicate, in one paper or in all.

        Args:
            paper: Its id, a former id or its DOI.
        """
        papers = None if paper is None else [paper]
        return [difference for found in self.waiting(papers).values() for difference in found]

    def compare(self, paper: str) -> Comparison:
        """A paper's codings side by side, with what is open and what was decided.

        Args:
            paper: Its id, a former id or its DOI.
        """
        with self._workspace.session():
            return self._compared(self._papers.resolve([paper]))[0][0]

    def settled(self) -> set[str]:
        """The papers that were settled or accepted, and do not wait again."""
        with self._workspace.session():
            return self._rulings.papers() - self._queue.papers()

    def uncounted(self) -> set[str]:
        """The papers that would be in the results, once a coder's work on them is accepted."""
        with self._workspace.session():
            waiting = self._codings.coded_by_coders()
            return waiting and waiting - self._codings.coded() - self._screening.excluded()

    def unaccepted(self) -> dict[str, set[str]]:
        """By coder, the papers that nobody else has coded, and that were never accepted or settled.

        Language models are listed too, with the papers that no person has coded.
        """
        with self._workspace.session():
            people, taken = self._comparer.started(), self._comparer.comparable()
            lone = {coder: papers - taken for coder, papers in people.items()}
            for model in filter(is_model, self._codings.coders()):
                others = (taken, self._codings.coded(), *people.values())
                lone[model] = self._codings.started(model).difference(*others)
        return {coder: papers for coder, papers in lone.items() if papers}

    def adjudicate(
        self, paper: str, keep: Iterable[Statement], by: str, drop: Iterable[Statement] = ()
    ) -> list[Annotation]:
        """Make what all coders share, and `keep`, the paper's accepted coding, and return that.

        If it waits again after it was settled, what was decided then stays.

        Args:
            paper: Its id, a former id or its DOI.
            keep: The disputed classes, links, values and no-answers to keep.
            by: Who adjudicates.
            drop: What to reject although all coders share it, or it was kept before.
        """
        with self._workspace.session():
            self.adjudicate_many({paper: keep}, by, {paper: drop})
            return sorted(self._codings.get(paper), key=repr)

    def adjudicate_many(self, keep: Choices, by: str, drop: Choices | None = None) -> None:
        """The same for several papers, all or none.

        Args:
            keep: For each paper, what to keep of the disputed.
            by: Who adjudicates.
            drop: For some of those papers, what to reject besides.
        """
        if not self._people.is_person(by):
            raise DileoError("an adjudication needs the name of the person who makes it")
        with self._workspace.session():
            settlement = Settlement(self._codings, self._rulings, by)
            given = dict(zip(self._papers.resolve(keep), keep, strict=True))
            resolve, compared = Resolver(self._workspace.ontology), self._compared(given)
            any_check = any(found.is_check for found, _ in compared)
            independent = self._comparer.independent().get(UNNAMED, ()) if any_check else ()
            for found, ruling in compared:
                name = given[found.paper]
                kept = _spelled(found, resolve, keep[name])
                dropped = _spelled(found, resolve, (drop or {}).get(name, ()))
                outcome = found.outcome(kept, dropped)
                if found.is_check:
                    found = settlement.checked(found, counts=found.paper in independent)
                settlement.decide(found, ruling, outcome)
            self._workspace.commit(settlement.change(by))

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
            prefer: The coder whose choice settles each difference. What was rejected stays so.
            sheet: A sheet of differences with its column `keep` filled in.
        """
        from dileo.review.adjudication.difference_sheet import read_choices

        if prefer and sheet:
            raise DileoError("settle as one coder did or from a sheet, not both")
        with self._workspace.session():
            waiting = self.waiting(papers)
            keep: dict[str, Collection[Statement]] = {p: () for p in waiting if not waiting[p]}
            if sheet:
                keep |= read_choices(Path(sheet), waiting)
            elif prefer:
                coder, compared = self._spelling(prefer), self._compared(waiting.keys() - keep)
                keep |= {c.paper: c.as_coded_by(coder) for c, _ in compared if coder in c.codings}
            drop = {p: {d.annotation for d in waiting[p]}.difference(keep[p]) for p in keep}
            self.adjudicate_many(keep, by, drop)
        return list(keep), {paper: found for paper, found in waiting.items() if paper not in keep}

    def accept(
        self,
        coder: str,
        papers: Iterable[str] | None = None,
        replace: bool = False,
        by: str | None = None,
    ) -> list[str]:
        """Copy a coder's work to the accepted coding, and return the papers that took it.

        A paper that has accepted annotations, or of which something was rejected, is left alone,
        unless `replace` is set.

        Args:
            coder: Whose work.
            papers: Only these.
            replace: Also replace annotations that are already accepted, and overrule rejections.
            by: The person who accepts it. A language model's work needs one.
        """
        with self._workspace.session():
            coder = self._spelling(coder)
            by = self._codings.spelled(by) or coder
            if not self._people.is_person(by):
                raise DileoError(
                    f"only a person can accept the work of {coder}; name one with --by"
                )
            coded = self._codings.started(coder)
            wanted = coded if papers is None else set(self._papers.resolve(papers))
            if uncoded := sorted(wanted - coded):
                raise DileoError(f"{coder} has not coded {some(uncoded)}")
            settlement, taken = Settlement(self._codings, self._rulings, by), []
            wanted = wanted if replace else wanted - self._codings.coded()
            for found, ruling in self._comparer.compare(wanted, only=coder):
                if replace or not (found.rejected or ruling.whole_digest):
                    coding, own = found.codings[coder], unasked(found.codings, found.accepted)
                    own.difference_update(*(found.seen[m] for m in filter(is_model, found.seen)))
                    stays = {each for each in own if with_ends(each) - {each} <= coding}
                    settlement.decide(found, ruling, coding | stays)
                    taken.append(found.paper)
            self._workspace.commit(settlement.change(coder))
        return taken

    def match_groups(
        self, paper: str, names: Mapping[tuple[str | None, str], str], by: str | None = None
    ) -> None:
        """Say under which names a paper's groups are compared and accepted.

        Groups with one name are one group. The coders' own codings keep their names.

        Args:
            paper: Its id, a former id or its DOI.
            names: For a coder and their name for a group, the name to use. The coder None is
                the accepted coding, and the group "" is the whole paper.
            by: Who matches them.
        """
        with self._workspace.session():
            ((found, ruling),) = self._compared(self._papers.resolve([paper]))
            new = dict(found.groups.names)
            for (coder, group), name in names.items():
                owner, key = coder and self._spelling(coder), group_key(group)
                if not (same := [g for g in new if (g[0], group_key(g[1])) == (owner, key)]):
                    whose = owner or "the accepted coding"
                    raise DileoError(f"{whose} has no group {group!r} in {found.paper}")
                new |= dict.fromkeys(same, " ".join(name.split()))
            settlement = Settlement(self._codings, self._rulings, by)
            settlement.rename_groups(found, ruling, new)
            self._workspace.commit(settlement.change(by))

    def agreement(self, coders: Sequence[str] | None = None) -> CodingAgreement:
        """On the papers that two coders or more have coded, before any adjudication.

        Args:
            coders: Only these; a language model counts only if it is named here.
        """
        from dileo.review.adjudication.agreement import coding_agreement

        with self._workspace.session():
            self._workspace.require_sound()
            coded = self._comparer.independent()
            if coders is not None:
                chosen = self._people.find(coders)
                coded = {coder: found for coder, found in coded.items() if coder in chosen}
                coded |= {model: self._codings.started(model) for model in filter(is_model, chosen)}
            papers = self._comparer.for_agreement(coded)
        return coding_agreement([*papers.values()], self._workspace.ontology, [*papers])

    def _compared(self, papers: Collection[str]) -> list[tuple[Comparison, Ruling]]:
        compared = list(self._comparer.compare(papers))
        if lone := sorted(set(papers) - {found.paper for found, _ in compared}):
            raise DileoError(f"two coders have not coded {some(lone)}")
        return compared

    def _spelling(self, coder: str) -> str:
        known = self._codings.coders()
        for name in (*known, UNNAMED):
            if name_key(name) in (name_key(coder), name_key(model_name(coder))):
                return name
        raise DileoError(f"no coder is named {coder!r}; the study has {', '.join(known) or 'none'}")


def _spelled(found: Comparison, resolve: Resolver, given: Iterable[Statement]) -> Set[Statement]:
    """As the ontology and the paper's groups spell them. An unknown term is refused later."""
    own = (of_paper(each, found.paper) for each in given)
    return {s if s in found.everything else found.groups.spelled(resolve(s) or s) for s in own}
