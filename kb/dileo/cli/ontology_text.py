"""Checks and comparisons as text for a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dileo.exchange.engineering.engineering import Impact, Moved
from dileo.model.errors import Problem
from dileo.model.prose import counted
from dileo_ontology.checks import SEVERITIES, Checked
from dileo_ontology.diff import INFERENCES, Difference

_SHOWN = 10
_TERMS_SHOWN = 60
_LINE = 160
_VERDICTS = {True: "Consistent", False: "Inconsistent", None: "Not checked by the reasoner"}


def _first(lines: Sequence[str], most: int = _SHOWN, indent: str = "") -> list[str]:
    more = f"{indent}... and {len(lines) - most:,} more like this; --json lists them all"
    return [*lines[:most], *[more] * (len(lines) > most)]


def _few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")


def checked(result: Checked) -> str:
    by_rule = defaultdict(list)
    for finding in result.problems:
        fault = Problem(finding.where, finding.message)
        by_rule[finding.rule].append(f"{finding.severity} [{finding.rule}] {fault}")
    severities = [finding.severity for finding in result.problems]
    errors, warnings, _ = map(severities.count, SEVERITIES)
    return "\n".join(
        [
            *(line for lines in by_rule.values() for line in _first(lines, indent="    ")),
            f"{_VERDICTS[result.consistent]}; {counted(errors, 'error')}, "
            f"{counted(warnings, 'warning')}.",
            f"Classes: {result.classes:,}. Properties: {result.properties:,}. "
            f"Facets: {_few(result.facets, _SHOWN) or 'none'}.",
        ]
    )


def changes(differences: Sequence[Difference], *, hints: bool = False) -> str:
    blocks = ["\n".join(_change(difference, hints)) for difference in differences]
    return "\n".join(_first(blocks, _TERMS_SHOWN)) or "Nothing has changed."


def _change(difference: Difference, hints: bool) -> Iterator[str]:
    inferred = difference.term == INFERENCES
    yield (
        "inferences lost (-) and gained (+)" if inferred else f"{difference.kind} {difference.term}"
    )
    if difference.successor:
        command = f"`dileo ontology rename {difference.term} {difference.successor}`"
        yield f"    now {difference.successor}?" + f" {command} moves its annotations" * hints
    if difference.kind == "changed":
        lines = [f"    - {each}" for each in difference.removed]
        lines += [f"    + {each}" for each in difference.added]
        clipped = [line if len(line) <= _LINE else f"{line[:_LINE]}..." for line in lines]
        yield from _first(clipped, indent="    ")


def _violations(problems: Sequence[Problem]) -> list[str]:
    """Each fault once, with the papers that have it."""
    papers: dict[str, dict[str, None]] = defaultdict(dict)
    for problem in problems:
        papers[problem.message].update(dict.fromkeys(filter(None, [problem.paper])))
    lines = [
        f"    {message}" + f"\n        {counted(len(ids), 'paper')}: {_few([*ids], 3)}" * bool(ids)
        for message, ids in sorted(papers.items(), key=lambda entry: -len(entry[1]))
    ]
    return _first(lines, indent="    ")


def impact(result: Impact) -> str:
    lines = [changes(result.changes, hints=bool(result.violations)), ""]
    if result.violations:
        lines += ["These annotations break, in the accepted coding or a coder's:"]
        lines += _violations(result.violations)
    else:
        lines.append("No annotation breaks.")
    stale = f"Stale, and to be mined again: {_few(result.stale_runs, _SHOWN)}."
    return "\n".join([*lines, stale if result.stale_runs else "No run goes stale."])


def moved(result: Moved) -> str:
    lines = [changes(result.changes)] if result.changes else []
    lines += [f"Edited {path.name}." for path in result.files]
    papers = counted(result.papers, "paper")
    lines.append(f"Moved the annotations of {papers} from {result.old} to {result.new}.")
    if result.violations:
        lines += ["The study is still not valid:", *_violations(result.violations)]
    return "\n".join(lines)
