"""Steps between formats, and the shortest chain of them from one format to another."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dileo_mining.errors import MiningError
from dileo_mining.text.detection import detect_language
from dileo_mining.text.document import Document


@dataclass(frozen=True)
class Step:
    """`run` turns a value in the format `takes` into one in the format `gives`."""

    name: str
    takes: str
    gives: str
    run: Callable[[Any], Any]
    languages: tuple[str, ...] = ()  # none means any


def with_language(document: Document) -> Document:
    """The document with its language detected, unless it states one."""
    return document if document.lang else replace(document, lang=detect_language(document.text))


def plan(steps: Sequence[Step], source: str, target: str, lang: str | None = None) -> list[Step]:
    """The shortest chain that serves `lang`. Of two as short, the one with earlier steps wins."""
    usable = [step for step in steps if not (lang and step.languages) or lang in step.languages]
    chains: dict[str, list[Step]] = {source: []}
    waiting = deque([source])
    while waiting and target not in chains:
        reached = waiting.popleft()
        for step in usable:
            if step.takes == reached and step.gives not in chains:
                chains[step.gives] = [*chains[reached], step]
                waiting.append(step.gives)
    if target not in chains:
        language = f" for the language '{lang}'" if lang else ""
        raise MiningError(f"no chain of steps leads from {source} to {target}{language}")
    return chains[target]


def run(
    steps: Sequence[Step], value: Any, source: str, target: str, *, id: str, lang: str | None = None
) -> tuple[Any, list[Step]]:
    """Return the converted value and the steps taken.

    The language is detected when a step first depends on it, and the rest is planned again.
    """
    taken: list[Step] = []
    while source != target:
        step = plan(steps, source, target, lang)[0]
        if step.languages and not lang and isinstance(value, Document):
            value = with_language(value)
        else:
            value, source = step.run(value), step.gives
            taken.append(step)
        if isinstance(value, Document):
            lang = lang or value.lang
            value = replace(value, id=id, lang=lang)
    return value, taken
