"""The results of `dileo evaluate` on the terminal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING

from dileo.cli import agreement_tables, output

if TYPE_CHECKING:
    from dileo_mining.text.evaluation.adequacy import Adequacy
    from dileo_mining.text.evaluation.definition_gold import DefinitionScore
    from dileo_mining.text.evaluation.keyword_gold import KeywordScore
    from dileo_mining.text.evaluation.raters import RaterAgreement


def _cell(value: object) -> object:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else value


def show_keyword_scores(scores: Sequence[KeywordScore]) -> None:
    header = ("Language", "Method", "Words", "Documents", "Precision", "Recall", "F", "F1@10")
    if scores:
        output.table(header, [list(map(_cell, astuple(score))) for score in scores])


def show_definition_scores(scores: Sequence[DefinitionScore]) -> None:
    header = (
        "Language",
        "Type",
        "Sentences",
        "Gold",
        "Found",
        "Precision",
        "Recall",
        "F1",
        "LT4eL F",
    )
    if scores:
        output.table(header, [list(map(_cell, astuple(score))) for score in scores])


def show_agreement(result: RaterAgreement, item: str) -> None:
    output.say(f"With the extractor as a rater; an item is a {item}.")
    agreement_tables.show(result.with_tool)
    if result.people:
        output.say()
        rows = {"People alone": result.people, "With the extractor": result.with_tool}
        output.table(
            ("Raters", *agreement_tables.HEADINGS),
            [(name, *agreement_tables.values(each)) for name, each in rows.items()],
        )


def show_adequacy(result: Adequacy) -> None:
    from dileo_mining.text.evaluation.adequacy import SCALE

    means = [(f"Top {depth}", _cell(mean)) for depth, mean in result.means.items()]
    output.table(("Ranks", "Mean rating (1 is best)"), means)
    output.say()
    counts = [(f"{point} {SCALE[point]}", count) for point, count in result.counts.items()]
    output.table(("Rating", "Rows"), [*counts, ("not rated", result.unrated)])
    if result.added:
        output.say()
        rows = [(id, text) for id, texts in result.added.items() for text in texts]
        output.table(("Document", "Added"), rows)
