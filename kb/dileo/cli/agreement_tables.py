"""Agreement on the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dileo.cli import output
from dileo.model.prose import counted

if TYPE_CHECKING:
    from dileo_mining.agreement import Agreement, Estimate

HEADINGS = ("Observed", "Cohen", "Fleiss", "AC1", "Alpha")
_PAIRS_SHOWN = 45


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def values(result: Agreement) -> list[str]:
    """The cells under HEADINGS."""
    estimates = (result.observed, result.cohen_kappa, result.fleiss_kappa, result.ac1, result.alpha)
    return [_number(estimate.value) for estimate in estimates]


def value(estimate: Estimate | None) -> str:
    return _number(estimate.value if estimate else None)


def show(result: Agreement) -> None:
    items, raters = counted(result.items, "item"), counted(len(result.raters), "rater")
    output.say(f"{items} rated by two or more of {raters}.\n")
    rows, undefined = [], dict[str, list[str]]()
    for name, estimate in result.estimates().items():
        interval = "-" if estimate.se is None else f"{estimate.low:.3f} to {estimate.high:.3f}"
        rows.append((name, _number(estimate.value), _number(estimate.se), interval))
        if estimate.undefined:
            undefined.setdefault(estimate.undefined, []).append(name)
    output.table(("Coefficient", "Value", "SE", "95% interval"), rows)
    if len(result.raters) > 2:
        _show_raters(result)
    reasons = [f"{', '.join(names)}: undefined, as {why}." for why, names in undefined.items()]
    for sentence in (*reasons, *result.remarks):
        output.say(f"\n{sentence}")


def _show_raters(result: Agreement) -> None:
    measures = ("Items", "Observed", "Cohen's kappa", "AC1")
    output.say()
    output.table(
        ("Rater's mean", *measures),
        [
            (r.rater, r.items, *map(_number, (r.observed, r.cohen_kappa, r.ac1)))
            for r in result.raters
        ],
    )
    if len(result.pairs) <= _PAIRS_SHOWN:
        output.say()
        output.table(
            ("Pair", *measures),
            [
                (" and ".join(p.raters), p.items, *map(_number, (p.observed, p.cohen_kappa, p.ac1)))
                for p in result.pairs
            ],
        )
