"""A paper's keywords as an IEEE Learning Object Metadata record (1484.12.3)."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dileo.assistance.keywords.choices import AcceptedKeyword
from dileo.model.prose import fit_for_xml
from dileo.model.records import Paper

NAMESPACE = "http://ltsc.ieee.org/xsd/LOM"


def lom_record(paper: Paper, lang: str, keywords: Sequence[AcceptedKeyword]) -> str:
    root = Element("lom", xmlns=NAMESPACE)
    general = SubElement(root, "general")
    identifier = SubElement(general, "identifier")
    _add(identifier, "catalog", "DOI" if paper.doi else "dileo")
    _add(identifier, "entry", paper.doi or paper.id)
    if paper.title:
        _add(SubElement(general, "title"), "string", paper.title, language=lang)
    _add(general, "language", lang)
    for keyword in keywords:
        _add(SubElement(general, "keyword"), "string", keyword.text, language=keyword.lang or lang)
    _add(SubElement(root, "metaMetadata"), "metadataSchema", "LOMv1.0")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(parent, tag, attributes).text = fit_for_xml(text)
