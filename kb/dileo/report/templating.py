"""The Jinja environment of the report, which the workbench extends."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from markupsafe import Markup

from dileo.model.prose import counted, listed, percent
from dileo.model.records import Paper
from dileo.report import contents, description, evidence, insights, narrative
from dileo.report.cells import printed
from dileo.report.figures import charts, diagrams, distributions, plates, prisma
from dileo.report.figures import evidence as evidence_charts
from dileo.report.methods import methods_paragraph

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = Path(__file__).parent / "static"


def environment(*more_templates: Path) -> Environment:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    jinja = Environment(
        loader=FileSystemLoader([*more_templates, Path(__file__).parent / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(
        number="{:,}".format,
        percent=percent,
        fixed=lambda value: "–" if value is None else f"{value:.2f}",
        counted=counted,
        listed=listed,
        citation=narrative.citation,
        address=address,
        printed=printed,
    )
    jinja.globals.update(
        contents=contents,
        narrative=narrative,
        evidence=evidence,
        evidence_charts=evidence_charts,
        described=description,
        worded=insights,
        charts=charts,
        distributions=distributions,
        diagrams=diagrams,
        prisma=prisma,
        heat=plates.heat,
        methods_paragraph=methods_paragraph,
    )
    return jinja


def static_text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def style_sheet() -> Markup:
    """The design with its font inside, for a page that is one file."""
    font = base64.b64encode((STATIC / "inter.woff2").read_bytes()).decode()
    design = static_text("design.css").replace("inter.woff2", f"data:font/woff2;base64,{font}")
    return Markup(design + static_text("report.css"))


def address(paper: Paper) -> str | None:
    """Where to read a paper. Anything but a web address could run a script when followed."""
    if paper.doi:
        return f"https://doi.org/{quote(paper.doi)}"
    return paper.url if (paper.url or "").lower().startswith(("http://", "https://")) else None
