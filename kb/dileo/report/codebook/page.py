"""The codebook: one HTML file, for coders and readers, that needs no network."""

from functools import partial
from pathlib import Path

from dileo.analysis.usage import Usage
from dileo.model import files
from dileo.model.errors import DileoError
from dileo.report.codebook import diagram, outline
from dileo.report.codebook.qdc import write_qdc
from dileo.report.templating import environment, style_sheet
from dileo_ontology import Ontology


def write_codebook(ontology: Ontology, path: Path, usage: Usage | None = None) -> None:
    if path.suffix.lower() == ".qdc":
        write_qdc(ontology, path)
        return
    if path.suffix.lower() not in (".html", ".htm"):
        raise DileoError(f"{path}: a codebook's name must end in .html, or in .qdc for REFI-QDA")
    sections = outline.sections(ontology)
    listed = {entry.term.iri for section in sections for entry in section}
    page = environment().get_template("codebook.html")
    text = page.render(
        ontology=ontology,
        usage=usage if usage and usage.coded else None,
        sections=sections,
        retired=[term for iri, term in ontology.classes.items() if iri not in listed],
        links=outline.links(ontology),
        diagram=diagram.class_diagram(ontology),
        anchor=diagram.anchor,
        colours=partial(diagram.colours, ontology),
        narrowest=partial(outline.narrowest, ontology),
        style=style_sheet(),
    )
    files.write_text(path, text)
