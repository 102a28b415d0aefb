"""What one cell says: yes, no, a number, or nothing at all."""

import re
from itertools import accumulate, chain

from dileo.model.answers import NO_ANSWER_WORDS
from dileo.sheets.spelling import key

_YES = frozenset(
    "x y yes true t ✓ ✔ ✔️ ✅ ☑ ☒ √ • ● ■ * + v checked present selected "
    "ja j wahr waar sim verdadeiro tak prawda ano pravda da adevărat да х oui vrai sí si".split()
)
_NO = frozenset(
    "n no none false f ✗ ✘ ❌ ☐ □ ○ o unchecked absent notselected "
    "nein falsch nee onwaar não nao falso nie fałsz ne nepravda nu fals не non faux".split()
)
BLANKS = (".", "?", "NA", "#N/A", "NaN", "null", "blank", "TBD")  # not yet coded
NONE = "none"  # no id, year or mark, but an answer to a question such as "Statistics"
_BLANK_KEYS = frozenset((NONE, *map(key, (*BLANKS, *chain(*NO_ANSWER_WORDS.values())))))
DECISION = re.compile(r"(?:included?|accepted|(excluded?|rejected|duplicated?))\b.*", re.IGNORECASE)
NUMBER = re.compile(r"[-+−<>~≈]?\s?\d[\d\s.,]*+(?:[eE][-+]?\d+)?%?")


def is_blank(text: str) -> bool:
    return not text or (len(text) < 20 and not text[-1].isdigit() and key(text) in _BLANK_KEYS)


def carried_down(cells: list[str]) -> list[str]:
    """A column in which an empty cell means the same as the one above."""
    return list(accumulate(cells, _later))


def _later(above: str, cell: str) -> str:
    return cell or above


def is_bare_mark(text: str) -> bool:
    """Whether a cell says yes or no, and nothing more."""
    return (folded := key(text)) in _YES or folded in _NO or folded in ("0", "1")


def mark(text: str) -> bool | None:
    """Whether a cell in a column for one class says yes or no; None if it says neither."""
    folded = key(text)
    if re.fullmatch(r"\d{1,9}", folded):
        return int(folded) > 0
    first = re.split(r"[(,:;]|\s-\s", text, maxsplit=1)[0].strip()  # "yes (p. 4)"
    if folded in _YES or key(first) in ("yes", "x", "✓"):
        return True
    return False if folded in _NO or key(first) == "no" else None
