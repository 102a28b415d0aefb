"""How keywords are ranked, and what comes back."""

from dataclasses import dataclass

from dileo_mining.errors import MiningError

METHODS = ("learned", "phrases", "tfidf", "ridf", "adridf")
MOST_WORDS = 8


@dataclass(frozen=True)
class Setting:
    method: str = "learned"
    max_words: int | None = None  # None: five for the learned ranker, three for a statistic

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise MiningError(f"the method '{self.method}' is not one of {', '.join(METHODS)}")
        if self.max_words is not None and self.max_words not in range(1, MOST_WORDS + 1):
            raise MiningError(
                f"max_words is {self.max_words!r}, not a number from 1 to {MOST_WORDS}"
            )

    @property
    def is_learned(self) -> bool:
        """Whether the ranker takes part. The statistics need a corpus instead."""
        return self.method in ("learned", "phrases")

    @property
    def words(self) -> int:
        return int(self.max_words or (5 if self.is_learned else 3))


@dataclass(frozen=True, slots=True)
class Keyword:
    text: str  # as it is written at `start:end` of the document's text
    score: float
    start: int
    end: int
    count: int  # of all its inflections
