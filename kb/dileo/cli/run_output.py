"""Showing a run."""

import dataclasses
from pathlib import Path

from dileo.analysis.runs.model import Pattern, Run
from dileo.cli import output
from dileo.study import Study


def show(study: Study, run: Run, report: Path | None = None) -> None:
    if report:
        from dileo.report import write_report

        write_report(study, run, report)
    if output.wants_json():
        output.print_json(as_json(run) | {"report": report})
    else:
        from dileo.report import summary

        output.say(summary(study, run))
    if report:
        output.note(f"The report is {report.resolve().as_uri()}")


def overview(run: Run) -> dict[str, object]:
    long = ("iri", "details", "fits", "gradient", "notes")
    names = (field.name for field in dataclasses.fields(run) if field.name not in long)
    fields = {name: getattr(run, name) for name in names}
    counts = {"patterns": len(run.patterns), "associations": len(run.associations)}
    return {"run": run.iri, **fields, **counts}


def as_json(run: Run) -> dict[str, object]:
    gradient = run.gradient and {
        "ends": list(map(_pattern, run.gradient.ends)),
        "positions": run.gradient.positions,
    }
    return overview(run) | {
        "fits": run.fits,
        "associations": [{"classes": each.classes, **vars(each)} for each in run.associations],
        "gradient": gradient,
        "patterns": list(map(_pattern, run.patterns)),
        "notes": run.notes,
        "details": run.details,
    }


def _pattern(pattern: Pattern) -> dict[str, object]:
    return vars(pattern) | {
        "features": {feature.name: feature.fi for feature in pattern.features},
        "feature_details": pattern.features,
    }
