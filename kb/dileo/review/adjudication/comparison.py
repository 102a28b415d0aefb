"""Where the codings of one paper differ, and which of that is still to be decided."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from dileo.model.records import Annotation, NoAnswer, Quote, Statement, Value
from dileo.model.statements import reading_order
from dileo.review.adjudication.groups import Groups, group_key, in_group
from dileo.review.codings.resolver import with_ends
from dileo.review.people import UNNAMED

ByCoder = Mapping[str, set[Statement]]  # one paper's codings


@dataclass(frozen=True, slots=True)
class Difference:
    """A class, link, value or no-answer on which a paper's codings differ."""

    annotation: Statement
    coded_by: tuple[str, ...]  # empty if only the accepted coding has it
    missed_by: tuple[str, ...]
    accepted: bool
    quotes: tuple[Quote, ...] = ()  # each side's evidence for it
    changed_by: tuple[str, ...] = ()  # who added or removed it since the paper was settled
    rejected: bool = False  # it was turned down before, when other coders had it

    @property
    def news(self) -> str:
        """What has happened to it since the paper was settled, in words."""
        changes = (
            f"{c} {'added' if c in self.coded_by else 'removed'} it" for c in self.changed_by
        )
        return "; ".join([*changes, *["rejected before"] * self.rejected])


@dataclass(frozen=True)
class Comparison:
    """One paper's codings beside the accepted one, with each group under one name.

    `seen` is what each coder had when the paper was last settled; it is empty if it never was.
    """

    paper: str
    codings: ByCoder
    accepted: set[Statement]
    groups: Groups
    seen: Mapping[str, Set[Statement]] = field(default_factory=dict)
    quotes: Sequence[Quote] = ()
    quoted: Mapping[str, Set[str]] = field(default_factory=dict)  # each coder's, as fingerprints
    requoted: bool = False  # since it was settled, a coder has changed a quote on what is accepted

    @cached_property
    def shared(self) -> set[Statement]:
        return set.intersection(*self.codings.values()) if self.codings else set()

    @cached_property
    def everything(self) -> set[Statement]:
        return self.accepted.union(*self.codings.values())

    @cached_property
    def rejected(self) -> set[Statement]:
        return set[Statement]().union(*self.seen.values()) - self.accepted

    @cached_property
    def disputed(self) -> set[Statement]:
        """What not all coders have, whether or not it has been decided."""
        return self.everything - self.shared - unasked(self.codings, self.accepted)

    @cached_property
    def open(self) -> set[Statement]:
        """What waits for a decision. Once a paper is settled, that is only what is new since."""
        if not self.seen:
            has_classes = any(isinstance(each, Annotation) for each in self.accepted)
            return self.disputed | (self.shared - self.accepted if has_classes else set())
        found = set[Statement]().union(*map(self._departures, self.codings))
        fields = {_question(each) for each in found if not isinstance(each, Annotation)}
        # A new value and the one that it would replace are one decision.
        answers = (each for each in self.accepted if not isinstance(each, Annotation))
        return found | {each for each in answers if _question(each) in fields} - self.shared

    @property
    def waits(self) -> bool:
        """Coders who agree wait too, until each one's work has been taken up."""
        newcomers = self.codings.keys() - self.seen.keys() and not self.is_check
        return bool(self.open or newcomers or self.requoted)

    @property
    def is_check(self) -> bool:
        """Whether one coder is compared with the accepted coding, which stands in as `unnamed`."""
        return self.codings.get(UNNAMED) is self.accepted

    def _departures(self, coder: str) -> set[Statement]:
        coding, accepted = self.codings[coder], self.accepted
        if coder not in self.seen:
            return (coding ^ accepted) - unasked({coder: coding}, accepted)
        seen = self.seen[coder]
        return (coding - seen - accepted) | (accepted & seen) - coding

    def differences(self, statements: Iterable[Statement] | None = None) -> list[Difference]:
        """Who has each of `statements`, which by default are the open ones."""
        changes = {coder: self._departures(coder) for coder in self.codings if coder in self.seen}
        return [
            Difference(
                each,
                tuple(coder for coder, coding in self.codings.items() if each in coding),
                tuple(coder for coder, coding in self.codings.items() if each not in coding),
                each in self.accepted,
                tuple(quote for quote in self.quotes if quote.about == each),
                tuple(coder for coder, changed in changes.items() if each in changed),
                each in self.rejected,
            )
            for each in sorted(self.open if statements is None else statements, key=reading_order)
        ]

    def outcome(self, keep: Set[Statement], drop: Set[Statement] = frozenset()) -> set[Statement]:
        """The accepted coding that a decision gives. What is open goes unless it is kept.

        With nothing waiting, the decision is taken as a second thought on all that was disputed.
        """
        if not self.seen:
            stays = self.shared | unasked(self.codings, self.accepted)
        else:
            stays = self.accepted - (self.open if self.waits else self.disputed)
        kept = (stays - drop).union(*map(with_ends, keep))
        return {each for each in kept if with_ends(each) <= kept}

    def as_coded_by(self, coder: str) -> set[Statement]:
        """What to keep, to settle what is open as `coder` did. What was rejected stays so."""
        coded = self.open & self.codings[coder]
        return {each for each in coded if self.rejected.isdisjoint(with_ends(each))}

    @property
    def version(self) -> str:
        """Changes with any of the codings, and when the paper is settled."""
        sets = [("", self.accepted), *self.codings.items(), *self.seen.items()]
        return digest(repr([(name, sorted(map(repr, found))) for name, found in sets]))


def unasked(codings: ByCoder, accepted: set[Statement]) -> set[Statement]:
    """The accepted values and no-answers of the fields that no coder has filled in.

    Someone entered them apart from the coding, so they are no dispute, and they stay.
    """
    answered = {_question(each) for coding in codings.values() for each in coding}
    return {
        each
        for each in accepted
        if not isinstance(each, Annotation) and _question(each) not in answered
    }


def _question(each: Statement) -> str | None:
    return each.question if isinstance(each, NoAnswer) else each.property


def fingerprint(statement: Statement) -> str:
    """The same in any paper, and for any spelling of the group."""
    if isinstance(statement, Annotation | Value):
        statement = in_group(statement, group_key(statement.group) or None)
    return digest(repr(statement[1:]))[:8]


def quote_fingerprint(quote: Quote, about: str = "") -> str:
    """`about` is another of its statement's. Not its page, which a new document may change."""
    return f"q{about or fingerprint(quote.about)}{digest(repr((quote.text, quote.note)))[:8]}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
