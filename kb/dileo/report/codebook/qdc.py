"""An ontology's classes as a REFI-QDA codebook (.qdc), for NVivo, ATLAS.ti, MAXQDA and others."""

import uuid
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from dileo.model import files
from dileo.model.errors import DileoError
from dileo.model.prose import fit_for_xml
from dileo_ontology import Ontology


def write_qdc(ontology: Ontology, path: Path) -> None:
    """The format is a tree, so a class's further parents are written as sets of their name."""
    book = Element("CodeBook", xmlns="urn:QDA-XML:codebook:1.0", origin="dileo")
    codes = SubElement(book, "Codes")
    placed: dict[str, str | None] = dict.fromkeys((*ontology.facets, *ontology.roots))
    if not placed:
        raise DileoError("the ontology has no classes, and a codebook needs one")
    waiting = [(iri, codes) for iri in placed]
    further: dict[str, list[str]] = {}
    for iri, above in waiting:
        term = ontology.classes[iri]
        code = SubElement(above, "Code", guid=_guid(iri), name=fit_for_xml(term.label))
        code.set("isCodable", "true")
        if term.definition:
            SubElement(code, "Description").text = fit_for_xml(term.definition)
        for child in ontology.children(iri):
            if child in placed:
                further.setdefault(iri, []).append(child)
            elif not ontology.classes[child].deprecated:
                placed[child] = iri
                waiting.append((child, code))
    sets = SubElement(book, "Sets") if further else book
    for iri, children in further.items():
        name = fit_for_xml(ontology.classes[iri].label)
        group = SubElement(sets, "Set", guid=_guid(f"{iri} set"), name=name)
        for child in children:
            SubElement(group, "MemberCode", guid=_guid(child))
    ElementTree.indent(book)
    text = ElementTree.tostring(book, "unicode")
    files.write_text(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n')


def _guid(iri: str) -> str:
    """The same at every export, so that a program can match the codes that it has."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, iri))
