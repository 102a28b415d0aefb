from __future__ import annotations

import re
from typing import TYPE_CHECKING

import click

from dileo.cli import output

if TYPE_CHECKING:
    from dileo.assistance.search import Hit

Years = tuple[int | None, int | None]


def _years(_ctx: click.Context, _option: click.Parameter, text: str | None) -> Years:
    if text is None:
        return None, None
    ends = re.split(r"[-–:]|\.\.", text.replace(" ", ""))
    if len(ends) > 2 or not any(ends) or not all(re.fullmatch(r"(\d{4})?", end) for end in ends):
        raise click.BadParameter("give a year or a range, such as 2005, 2005-2010, 2005- or -2010")
    first, last = (int(end) if end else None for end in (ends[0], ends[-1]))
    if first and last and first > last:
        raise click.BadParameter("the earlier year comes first")
    return first, last


@click.command()
@click.argument("words", nargs=-1)
@click.option("--meaning", is_flag=True, help="Rank by meaning, in any language; see `embed`.")
@click.option("--like", metavar="PAPER", help="The papers nearest to this one; see `embed`.")
@click.option("--class", "classes", multiple=True, help="Only papers with this class; repeatable.")
@click.option("--year", "years", callback=_years, metavar="YEARS", help="2005, or 2005-2010.")
@click.option("--pattern", type=int, metavar="N", help="Only this pattern of the latest run.")
@click.option("--top", type=click.IntRange(1), default=20, show_default=True, help="How many.")
@click.option("--rebuild", is_flag=True, help="First make the index again from the store.")
@output.json_option
def command(
    words: tuple[str, ...],
    meaning: bool,
    like: str | None,
    classes: tuple[str, ...],
    years: Years,
    pattern: int | None,
    top: int,
    rebuild: bool,
) -> None:
    """Find papers with WORDS in their text or annotations, in any of the ontology's languages.

    Without WORDS, the newest papers come first.
    """
    search = output.current_study().search
    if rebuild:
        search.rebuild()
    hits = search.find(
        " ".join(words),
        meaning=meaning,
        like=like,
        classes=classes,
        years=years,
        pattern=pattern,
        limit=top,
    )
    output.result(hits, "\n\n".join(map(_text, hits)) or "No paper matches.")


def _text(hit: Hit) -> str:
    snippet = hit.snippet
    for start, end in reversed(hit.marks):
        snippet = f"{snippet[:start]}[{snippet[start:end]}]{snippet[end:]}"
    year = f"({hit.year})" if hit.year and str(hit.year) not in hit.title else ""
    heading = " ".join(f"{hit.title} {year}".split())
    return f"{hit.paper}  {heading}" + (f"\n    {snippet}" if snippet else "")
