"""A run and its patterns, as plain values. Classes and properties go by name, papers by id."""

from dataclasses import dataclass
from typing import Literal

from dileo_mining.details import Details, Status


@dataclass(frozen=True)
class Feature:
    """A class, or a whole link, that represents a pattern."""

    steps: tuple[str, ...]  # (class,) or (class, property, class)
    fi: float
    inside: int  # papers of the pattern that have it
    outside: int  # other mined papers that have it
    stability: float

    @property
    def name(self) -> str:
        return " ".join(self.steps)


@dataclass(frozen=True)
class Path:
    """A chain of a pattern's features. With no support it is only a co-occurrence."""

    steps: tuple[str, ...]  # class, property, class, ...
    support: int


@dataclass(frozen=True)
class Pattern:
    number: int
    status: Status
    papers: tuple[str, ...]
    stability: float
    features: tuple[Feature, ...]
    paths: tuple[Path, ...]
    co_occurrences: tuple[Path, ...]


@dataclass(frozen=True)
class Settings:
    """What the user chose; None leaves the choice to the method."""

    method: Literal["stable", "paper"] = "stable"
    features: Literal["classes", "links"] = "classes"
    k: int | None = None
    weighting: Literal["binary", "tfidf"] | None = None
    seed: int = 0
    min_papers: int = 1  # rarer classes are rolled up to a parent
    query: str | None = None  # the text of the user's own matrix query
    clusters: dict[str, str] | None = None  # a grouping to describe: paper id to cluster


@dataclass(frozen=True)
class Run:
    iri: str
    id: str
    created: str  # ISO 8601
    settings: Settings
    versions: dict[str, str]
    input_hash: str
    stale: bool
    mined: int
    uncoded: int  # papers left out because they have no accepted feature
    excluded: int  # papers left out by screening
    feature_count: int
    k: int
    weighting: str
    alpha: float
    coverage: float
    dissimilarity: float
    fi_measure: float
    p_value: float
    significant: bool
    patterns: tuple[Pattern, ...]
    details: Details
