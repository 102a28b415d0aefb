"""The names under which coders' groups, such as a paper's experiments, are compared."""

from collections.abc import Iterable, Mapping

from dileo.model.identity import name_key
from dileo.model.records import NoAnswer, Quote, Statement

Owner = str | None  # a coder, or None for the accepted coding


def group_key(group: str | None) -> str:
    return name_key(group or "")


def in_group(statement: Statement, group: str | None) -> Statement:
    """No-answers and a paper's own values are in no group."""
    if isinstance(statement, NoAnswer) or not statement.subject:
        return statement
    return statement._replace(group=group)


def _groupable(statement: Statement) -> bool:
    return not isinstance(statement, NoAnswer) and bool(statement.subject)


def _group_of(statement: Statement) -> str:
    return getattr(statement, "group", None) or ""


class Groups:
    """Names ignore case and spacing, and the first spelling met is used. "" is the whole paper.

    `names` gives each owner's own name for a group the one that it is compared under.
    """

    def __init__(
        self,
        codings: Mapping[Owner, Iterable[Statement]],
        matches: Mapping[tuple[Owner, str], str],
    ) -> None:
        self.names: dict[tuple[Owner, str], str] = {}
        self._spellings: dict[str, str] = {}
        for owner, coding in codings.items():
            for own in sorted({_group_of(each) for each in coding if _groupable(each)}):
                name = matches.get((owner, group_key(own)), own)
                self.names[owner, own] = self._spellings.setdefault(group_key(name), name)
        self._differ = any(own != name for (_, own), name in self.names.items())

    @property
    def are_used(self) -> bool:
        return any(own or name for (_, own), name in self.names.items())

    @property
    def are_matched(self) -> bool:
        """Whether every coding has every group."""
        held = {(owner, name) for (owner, _), name in self.names.items()}
        return len(held) == len({owner for owner, _ in held}) * len(self._spellings)

    def of(self, owner: Owner, statement: Statement) -> Statement:
        own = _group_of(statement)
        return in_group(statement, self.names.get((owner, own), own) or None)

    def coding(self, owner: Owner, coding: set[Statement]) -> set[Statement]:
        return {self.of(owner, each) for each in coding} if self._differ else coding

    def quote(self, owner: Owner, quote: Quote) -> Quote:
        return quote._replace(about=self.of(owner, quote.about))

    def spelled(self, statement: Statement) -> Statement:
        group = _group_of(statement)
        return in_group(statement, self._spellings.get(group_key(group), group) or None)
