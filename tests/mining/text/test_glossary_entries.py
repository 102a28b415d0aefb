import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.readers.documents import markup, plain, read_documents
from dileo_mining.text.abbreviations import find_abbreviations
from dileo_mining.text.definitions import find_definitions, find_entries
from dileo_mining.text.document import LANGUAGES, Document
from dileo_mining.text.language import language

PROSE = "We met in the morning and we left at noon. " * 120


def pairs(text, lang="en"):
    return {a.short: text[a.start : a.end] for a in find_abbreviations(text, language(lang))}


def entries(markdown, **options):
    document = markup.read_html(markup.markdown_to_html(markdown))
    return find_entries(Document("", document.text, "en", document.layout), **options)


@pytest.mark.parametrize(
    ("lang", "frame", "short", "long"),
    [
        ("en", "A risk of {long} ({short}) remains.", "DVT", "deep venous thrombosis"),
        ("en", "We gave {long} ({short}s) daily.", "LMWH", "low molecular weight heparins"),
        ("en", "It uses {short} ({long}) now.", "QoS", "quality of service"),
        ("en", "An {long} [3] ({short}; see below).", "ECG", "electrocardiogram"),
        ("en", "Those with {long} (“{short}”).", "T2DM", "type 2 diabetes mellitus"),
        ("en", "Abbreviations: {short}, {long}; X, none.", "BMI", "body mass index"),
        ("en", "Term\tMeaning\n\n{short}\t{long}", "CI", "confidence interval"),
        ("de", "Es zahlt die {long} (kurz: {short}).", "DFG", "Deutsche Forschungsgemeinschaft"),
        ("nl", "Het {long} ({short}) telt.", "CBS", "Centraal Bureau voor de Statistiek"),
        ("pt", "Com o {long} ({short}) alto.", "IMC", "índice de massa corporal"),
        ("ro", "Datele de la {long} ({short}).", "INS", "Institutul Național de Statistică"),
        ("pl", "Badamy sieci (ang. {long}, {short}).", "CNN", "convolutional neural networks"),
        ("pl", "Rośnie {long} ({short}).", "PKB", "produkt krajowy brutto"),
        ("cs", "Data má {long} (dále jen „{short}“).", "ČSÚ", "Český statistický úřad"),
        ("bg", "Това е {long} ({short}).", "БАН", "Българската академия на науките"),
    ],
)
def test_an_abbreviation_has_its_whole_long_form(lang, frame, short, long):
    assert pairs(frame.format(short=short, long=long), lang) == {short: long}


@pytest.mark.parametrize(
    "text",
    [
        "It was made in Boston (USA).",
        "We used all topics (TOP).",
        "The data vary. The trend (DVT) is unclear.",
        "The second group (II) and the DNA test (DNA) agree.",
        "AB, CD and EF wrote the paper.",
    ],
)
def test_what_is_no_abbreviation(text):
    assert pairs(text) == {}


def test_a_paper_offers_its_terms_once_and_not_its_symbols():
    said = (
        "A session is a sequence of queries that one user sends without a pause. We split each "
        "session, and a long session is rare. We take the mean reciprocal rank (MRR) of a session. "
        f"{PROSE} Here n is the number of nodes in the graph. The x-axis is the number of users. "
        "Sessions are the units that we count. The mean reciprocal rank (MRR) fell."
    )
    assert [each.term for each in entries(said)] == ["session", "MRR"]
    assert {"n", "x-axis"} <= {each.term for each in entries(said, every=True)}


def test_a_long_glossary_and_terms_set_in_bold_are_kept():
    rows = [f"Widget{n}: a small part that holds the frame together." for n in range(100)]
    assert len(entries("\n\n".join(rows))) == 100
    bold = f"{PROSE}\n\n**Recall**: the share of relevant documents that are found."
    assert [each.term for each in entries(bold)] == ["Recall"]


def test_a_studys_criteria_are_entries():
    said = (
        "Hypertension was defined as a systolic pressure ≥ 140 mmHg or the use of drugs for it. "
        "We defined major bleeding as any bleeding that required transfusion or surgery. "
        "Hypertension was common, and major bleeding was rare."
    )
    assert [each.term for each in entries(PROSE + said)] == ["Hypertension", "major bleeding"]


def test_a_short_text_keeps_all_its_definitions():
    document = plain.parse("", "Here n is the number of nodes in the graph.", "en")
    assert [e.text for e in find_entries(document)] == [d.text for d in find_definitions(document)]
    assert find_entries(document)[0].score < 0.1


def test_a_funder_is_no_entry():
    thanks = "## Acknowledgements\nWe thank the National Science Foundation (NSF)."
    assert entries(f"{PROSE}\n\n{thanks}") == []


def test_a_clinical_article(data):
    (document,), _ = read_documents([data / "pdf" / "bmc_1752-2897-4-1.pdf"])
    found = {each.term: each.long_form for each in find_entries(document)}
    assert found["DVT"] == "deep venous thrombosis"
    assert found["LMWH"] == "low molecular weight heparins"
    assert "Multisystem traumatic injury" not in found


PIECES = ["deep vein", "(DV)", "DV", "(", ")", "-", "İ", "ß", " ", ",", ": ", "\n\n", " is a ", "_"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)), st.sampled_from(LANGUAGES))
def test_any_text_gives_entries_that_are_in_it(pieces, lang):
    document = Document("", "".join(pieces), lang)
    found, every = find_entries(document), find_entries(document, every=True)
    assert all(e.text == document.text[e.start : e.end] and 0 <= e.score <= 1 for e in every)
    assert {(e.term, e.start) for e in found} <= {(e.term, e.start) for e in every}
