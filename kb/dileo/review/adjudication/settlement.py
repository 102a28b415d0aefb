"""Collecting decisions on papers in one change: their accepted codings, and what to remember."""

from collections.abc import Mapping, Set
from dataclasses import replace

from dileo.model.change import Change
from dileo.model.records import Quote, Statement, Value
from dileo.review.adjudication.comparison import Comparison
from dileo.review.adjudication.groups import Owner, group_key, in_group
from dileo.review.adjudication.rulings import Ruling, Rulings
from dileo.review.codings import Codings
from dileo.review.people import UNNAMED, is_model


class Settlement:
    def __init__(self, codings: Codings, rulings: Rulings, by: str | None) -> None:
        self._codings, self._rulings, self._by = codings, rulings, by
        self._change = Change()
        self._accepted: dict[str, list[Statement | Quote]] = {}
        self._originals: dict[str, list[Statement | Quote]] = {}

    def decide(self, found: Comparison, ruling: Ruling, accepted: Set[Statement]) -> None:
        self._accept(found, accepted)
        people = [coding for coder, coding in found.codings.items() if not is_model(coder)]
        # It stays a model's work while it holds something that only the model gave.
        only_models = set(accepted).difference(*people)
        # What was accepted from it then may have left its own coding since.
        kept = any(not isinstance(each, Value) for each in only_models & found.accepted)
        sources = [
            coder
            for coder, coding in found.codings.items()
            if not (people and is_model(coder) and coding.isdisjoint(only_models))
            or (kept and coder in ruling.sources)
        ]
        rejected = {
            coder: (coding | ruling.rejected[coder]) - accepted
            for coder, coding in found.codings.items()
        }
        self._rulings.stage(
            self._change,
            found.paper,
            ruling,
            found.codings,
            found.quoted,
            rejected,
            sources,
            self._by,
        )

    def checked(self, found: Comparison, *, counts: bool) -> Comparison:
        """An accepted coding that `counts` for agreement is kept, as the coder `unnamed`."""
        if not counts:
            named = {coder: found.codings[coder] for coder in found.codings if coder != UNNAMED}
            return replace(found, codings=named)
        self._originals[found.paper] = [*found.accepted, *self._codings.quotes(None, [found.paper])]
        return found

    def rename_groups(
        self, found: Comparison, ruling: Ruling, names: Mapping[tuple[Owner, str], str]
    ) -> None:
        """`names` has every group. What was decided of one that keeps together moves with it."""
        self._rulings.stage_matches(self._change, found.paper, ruling, names)
        now = found.groups.names
        targets = {old: {names[g] for g in now if now[g] == old} for old in now.values()}
        whole = {old: min(new) for old, new in targets.items() if len({*map(group_key, new)}) == 1}
        of_accepted = {now[group]: names[group] for group in now if group[0] is None}

        def moved(each: Statement, renamed: Mapping[str, str]) -> Statement:
            group = getattr(each, "group", None) or ""
            return in_group(each, renamed.get(group, group) or None)

        accepted = {moved(each, of_accepted) for each in found.accepted}
        if accepted != found.accepted:
            own = self._codings.quotes(None, [found.paper])
            quotes = [
                q._replace(about=moved(found.groups.of(None, q.about), of_accepted)) for q in own
            ]
            self._accept(replace(found, quotes=quotes), accepted)
        seen = {coder: {moved(s, whole) for s in had} for coder, had in found.seen.items()}
        if seen != found.seen:
            rejected = {coder: had - accepted for coder, had in seen.items()}
            self._rulings.stage(
                self._change,
                found.paper,
                ruling,
                seen,
                found.quoted,
                rejected,
                ruling.sources,
                self._by,
            )

    def _accept(self, found: Comparison, accepted: Set[Statement]) -> None:
        self._accepted[found.paper] = [*accepted, *(q for q in found.quotes if q.about in accepted)]

    def change(self, coded_by: str | None) -> Change:
        self._codings.stage_replace(self._originals, self._change, UNNAMED, None, "everything")
        self._codings.stage_replace(self._accepted, self._change, None, coded_by, "quotes too")
        return self._change
