"""What goes into the suggester, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Terms = Sequence[Sequence[str]]  # of each text, sentence or name
Source = Literal["title", "abstract", "document"]


@dataclass(frozen=True, slots=True)
class Concept:
    """A class. Other classes are named by their position in the list of concepts."""

    names: Mapping[str, Sequence[str]]  # labels and synonyms by language, "" for any language
    definition: str = ""
    parents: Sequence[int] = ()
    central: bool = True  # False for a class that coders are not expected to use at first


@dataclass(frozen=True, slots=True)
class Text:
    title: str = ""
    abstract: str = ""
    document: str = ""
    keywords: Sequence[str] = ()
    lang: str | None = None  # detected unless given
    vector: Floats | None = field(default=None, repr=False, compare=False)  # its embedding


class Passage(NamedTuple):
    """A range of characters in one field of a `Text`."""

    source: Source
    start: int
    end: int


class Scored(NamedTuple):
    concept: int
    score: float
    passage: Passage | None  # None when no sentence speaks for the class
