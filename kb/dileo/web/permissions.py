"""Who may use each route. One that does not say is the owner's alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TypeVar

from starlette.routing import BaseRoute, Match
from starlette.types import Scope

R = TypeVar("R", bound=BaseRoute)


class Who(Enum):
    OWNER = "the owner"
    UNBLINDED = "the owner, and coders once blindness is lifted"
    CODERS = "the owner and coders; a blind coder's request sees only their view of the study"
    ANYONE = "anyone, since it holds nothing of the study"


@dataclass(frozen=True)
class User:
    """With no token, someone at this computer may read what the owner can."""

    coder: str | None = None  # set when the token is a coder's own
    may_write: bool = False
    blind: bool = False

    def may_use(self, who: Who) -> bool:
        return not self.coder or who not in (Who.OWNER, Who.UNBLINDED if self.blind else None)


def allow(who: Who, route: R) -> R:
    vars(route)["who"] = who
    return route


def declared(route: BaseRoute) -> Who:
    return getattr(route, "who", Who.OWNER)


def required(routes: Sequence[BaseRoute], scope: Scope) -> Who:
    """Of the route that will answer. With none, a coder too is told that there is none."""
    answering = (route for route in routes if route.matches(scope)[0] is Match.FULL)
    return next(map(declared, answering), Who.CODERS)
