import pytest

from dileo import DileoError
from dileo.readers.ontology import read_ontology
from dileo_ontology import DILEO

BOOK = """<?xml version="1.0" encoding="{encoding}"?>
<CodeBook xmlns="urn:QDA-XML:codebook:1.0" origin="A program"><Codes>
  <Code guid="1" name="Méthode" isCodable="false"><Description>How &amp; &lt;b&gt;</Description>
    <Code guid="2" name="Think aloud" isCodable="true" color="#fff"/>
    <Code guid="3" name="Other" isCodable="true"/>
  </Code>
  <Code guid="4" name="Setting; place" isCodable="true">
    <Code guid="5" name="other" isCodable="true"/>
  </Code>
  <Code guid="{{A6}}" name="Trust" isCodable="true"/>
  <Code guid="7" name="Loose" isCodable="true"/>
</Codes><Sets><Set guid="8" name="Themes"><MemberCode guid="a6"/><MemberCode guid="2"/></Set></Sets>
</CodeBook>"""


def outline(ontology):
    classes = ontology.classes
    return sorted(
        (term.label, sorted(classes[iri].label for iri in term.parents), term.definition or "")
        for term in classes.values()
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_codes_and_sets_become_classes_and_go_back(encoding, dileo, tmp_path):
    (file := tmp_path / "book.QDC").write_text(BOOK.format(encoding=encoding), encoding=encoding)
    ontology = read_ontology(file)
    assert outline(ontology) == [
        ("Codes", [], ""),
        ("Loose", ["Codes"], ""),
        ("Méthode", [], "How & <b>"),
        ("Other", ["Méthode"], ""),
        ("Setting; place", [], ""),
        ("Themes", [], ""),
        ("Think aloud", ["Méthode", "Themes"], ""),
        ("Trust", ["Themes"], ""),
        ("other", ["Setting; place"], ""),
    ]
    assert (
        ontology.name(ontology.facets[0]) == "Méthode" and "Méthode.Other" in ontology.class_named
    )
    dileo("ontology", "docs", tmp_path / "again.qdc", "--ontology", file)
    assert outline(read_ontology(tmp_path / "again.qdc")) == outline(ontology)


def test_dileo_keeps_its_hierarchy_and_definitions(dileo, tmp_path):
    dileo("ontology", "docs", tmp_path / "dileo.qdc", "--ontology", DILEO)
    original = read_ontology(DILEO)
    kept = [row for row in outline(read_ontology(tmp_path / "dileo.qdc")) if row[0] != "Codes"]
    assert [(a, [p for p in b if p != "Codes"], c) for a, b, c in kept] == outline(original)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<CodeBook><Codes>", "line 1"),
        ("<Project/>", "no REFI-QDA codebook"),
        ("<CodeBook><Codes/></CodeBook>", "no codes"),
        ("<CodeBook><Codes>\n<Code/></Codes></CodeBook>", "line 2: a code or set has no name"),
        (BOOK.format(encoding="utf-8").replace('"a6"', '"9"'), "member that is no code"),
        ("<CodeBook><Codes>" + '<Code name="a">' * 400, "depth"),
    ],
)
def test_a_damaged_codebook_is_refused_with_the_cause(text, cause, tmp_path):
    (file := tmp_path / "book.qdc").write_text(text, encoding="utf-8")
    with pytest.raises(DileoError, match=cause):
        read_ontology(file)
