"""A run and its patterns, as plain values. Classes and properties go by name, papers by id."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from dileo.model.errors import DileoError
from dileo.model.notebook import data_frame, short_repr
from dileo.model.prose import counted
from dileo_mining.details import Details, Fit, NoteKind, Status, Structure

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Feature:
    """A class, or a whole link, that represents a pattern."""

    steps: tuple[str, ...]  # (class,) or (class, property, class)
    fi: float
    inside: int  # papers of the pattern that have it
    outside: int  # other mined papers that have it
    stability: float
    inferred: bool = False  # whether it is mostly the reasoner's, and not the coders'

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

    __repr__ = short_repr


@dataclass(frozen=True)
class Association:
    """Two classes or links that go together or, with an odds ratio below 1, avoid each other."""

    steps: tuple[tuple[str, ...], tuple[str, ...]]  # of each, as in a Feature
    p_value: float  # of Fisher's exact test, adjusted for all pairs
    answered: int  # mined papers that answered both questions
    counts: tuple[int, int]  # those of them that have each
    both: int
    odds_ratio: float
    low: float  # its 95% interval
    high: float
    papers: tuple[str, ...]  # that have both; in a large study, only the first few hundred

    __repr__ = short_repr

    @property
    def classes(self) -> tuple[str, str]:
        return " ".join(self.steps[0]), " ".join(self.steps[1])


@dataclass(frozen=True)
class Gradient:
    """One trait along which the papers differ by degree."""

    ends: tuple[Pattern, Pattern]  # the third of the papers at its low end, and at its high end
    positions: dict[str, float]  # by paper, in standard deviations of the trait

    __repr__ = short_repr


@dataclass(frozen=True)
class Note:
    """Something in the coding that was allowed for, and is no finding."""

    kind: NoteKind
    classes: tuple[str, ...] = ()  # classes or facets
    sources: tuple[str, ...] = ()  # those that they restate, or depend on
    papers: tuple[str, ...] = ()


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
    bookkeeping: bool = False  # whether facets such as the venue are mined too

    def __post_init__(self) -> None:
        if self.features not in ("classes", "links") or self.min_papers < 1:
            raise DileoError('features is "classes" or "links", and min_papers is at least 1')


class Presenter(Protocol):
    """The report's view of a run, which a study attaches to the runs that it hands out."""

    def html(self, run: Run) -> str: ...
    def tables(self, run: Run) -> Mapping[str, tuple[str, Sequence[str], Sequence[Any]]]: ...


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
    structure: Structure | None = None  # None in a run of 0.2.0, which did not test it
    fits: tuple[Fit, ...] = ()  # of the structures that were compared, simplest first
    associations: tuple[Association, ...] = ()  # strongest first
    gradient: Gradient | None = None
    notes: tuple[Note, ...] = ()

    @property
    def groups(self) -> tuple[Pattern, ...]:
        """Every numbered set of papers: the patterns, and the ends of a gradient."""
        return self.patterns + (self.gradient.ends if self.gradient else ())

    def presented_by(self, presenter: Callable[[], Presenter]) -> Run:
        vars(self)["_presenter"] = presenter  # no field, so it is neither compared nor printed
        return self

    def to_frames(self) -> dict[str, DataFrame]:
        """The tables of the run's findings as pandas frames, named as in a write-up."""
        if "_presenter" not in vars(self):
            raise DileoError("this is a copy of a run; get the run from its study")
        tables = vars(self)["_presenter"]().tables(self)
        return {name: data_frame(header, rows) for name, (_, header, rows) in tables.items()}

    def _repr_html_(self) -> str | None:
        return vars(self)["_presenter"]().html(self) if "_presenter" in vars(self) else None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_presenter"}

    def __repr__(self) -> str:
        patterns = sum(each.status in ("solid", "tentative") for each in self.patterns)
        found = f"{counted(patterns, 'pattern')}, {counted(len(self.associations), 'association')}"
        return f"<Run {self.id} of {self.mined:,} papers: structure {self.structure!r}, {found}>"
