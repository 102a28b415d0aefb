"""Showing a run."""

from pathlib import Path

from dileo.analysis.runs.model import Pattern, Run
from dileo.cli import output
from dileo.report import summary, write_report
from dileo.study import Study


def show(study: Study, run: Run, report: Path | None = None) -> None:
    if report:
        write_report(study, run, report)
    if output.wants_json():
        output.print_json(as_json(run) | {"report": report})
    else:
        output.say(summary(study, run))
    if report:
        output.note(f"The report is {report.resolve().as_uri()}")


def overview(run: Run) -> dict[str, object]:
    fields = {name: value for name, value in vars(run).items() if name not in ("iri", "details")}
    return {"run": run.iri, **fields, "patterns": len(run.patterns)}


def as_json(run: Run) -> dict[str, object]:
    return overview(run) | {"patterns": list(map(_pattern, run.patterns)), "details": run.details}


def _pattern(pattern: Pattern) -> dict[str, object]:
    return vars(pattern) | {
        "features": {feature.name: feature.fi for feature in pattern.features},
        "feature_details": pattern.features,
    }
