"""Coding on the paper, in a browser."""

import pytest
from playwright.sync_api import expect
from reportlab.pdfbase.pdfdoc import PDFDictionary, PDFName, PDFString
from reportlab.pdfgen.canvas import Canvas

from browsing import PHONE, overflow
from dileo import Annotation, NoAnswer, Quote, Study, Value
from dileo.model.records import Paper

SCHEME = """
@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Method a owl:Class . :Setting a owl:Class .
:Survey a owl:Class ; rdfs:subClassOf :Method ; skos:altLabel "Enquête" .
:Aloud a owl:Class ; rdfs:subClassOf :Method ; rdfs:label "Think-aloud" ;
    skos:definition "People speak while they work." .
:OtherMethod a owl:Class ; rdfs:subClassOf :Method ; rdfs:label "Other" .
:OtherSetting a owl:Class ; rdfs:subClassOf :Setting ; rdfs:label "Other" .
:sampleSize a owl:DatatypeProperty ; rdfs:domain :Method ; rdfs:range xsd:integer .
:aim a owl:DatatypeProperty .
"""
SELECT = """([part, first, last]) => {
    const walker = document.createTreeWalker(document.querySelector(part), NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    const [from, to] = [first, last].map((words) => nodes.find(({data}) => data.includes(words)));
    const end = to.data.indexOf(last) + last.length;
    getSelection().setBaseAndExtent(from, from.data.indexOf(first), to, end);
}"""
JUMPED = """(words) => [...CSS.highlights.get("current") ?? []].some((range) => {
    const box = range.getBoundingClientRect();
    const seen = document.elementFromPoint(box.left + 2, box.top + 4)?.closest("#paper");
    return seen && range.toString().startsWith(words);
})"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "scheme.ttl").write_text(SCHEME, encoding="utf-8")
    study = Study.create(tmp_path / "study", tmp_path / "scheme.ttl")
    study.papers.add(Paper("p1", "How teachers search", 2020, "We watched teachers at work."))
    return study


def write_pdf(path, *pages):
    pdf = Canvas(str(path))
    script = {"S": PDFName("JavaScript"), "JS": PDFString("app.alert(1); console.error(1)")}
    pdf.setCatalogEntry("OpenAction", PDFDictionary(script))
    for lines in pages:
        for n, line in enumerate(lines):
            pdf.drawString(72, 500 - 16 * n, line)
        pdf.showPage()
    pdf.save()
    return path


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved p1")).to_be_visible()


def test_a_passage_of_a_pdf_becomes_a_quote_and_is_found_again(study, serve, open_page, tmp_path):
    filler = [[f"This page tells of {n} at some length."] for n in ("ants", "bees", "cats", "dogs")]
    last = ["In all, 120 teachers answered the question-", "naire by post. Nobody was paid."]
    main = write_pdf(tmp_path / "main.pdf", *filler, last)
    more = write_pdf(tmp_path / "appendix.pdf", ["They spoke while they searched the shelves."])
    study.documents.attach([main, more], paper="p1", lang="en")
    aloud = Quote(Annotation("p1", "Aloud"), "They spoke ... the shelves", page=1, by="a")
    study.codings.add([aloud], "a")
    served = serve(study.folder, "--coder", "a")
    page = open_page(served.coders["a"])
    page.goto(f"{served.url}/annotate?paper=p1")
    expect(page.locator("#pdf [data-page='1'] canvas")).to_be_visible()
    page.get_by_label("Find in the paper").fill("nobody was")
    page.keyboard.press("Enter")
    page.wait_for_function(JUMPED, arg="Nobody was")
    page.evaluate(SELECT, ["#pdf [data-page='5']", "20 teachers", "by po"])
    expect(page.locator("#passage")).to_contain_text("120 teachers")
    page.get_by_label("Find a class").fill("enquete")
    page.keyboard.press("Enter")
    page.get_by_label("Note on Survey").fill("by post")
    page.get_by_role("textbox", name="Sample size of Survey").fill("120")
    page.reload()  # a draft
    expect(page.get_by_label("Note on Survey")).to_have_value("by post")
    save(page)
    survey, text = Annotation("p1", "Survey"), "120 teachers answered the questionnaire by post"
    assert study.codings.records("p1", "a") == {
        *(survey, Quote(survey, text, "by post", 5, "a"), aloud, aloud.about),
        Value("p1", "Survey", "sampleSize", 120),
    }
    page.get_by_label("Go to a passage for Survey").click()
    page.wait_for_function(JUMPED, arg="120 teachers")
    page.get_by_role("button", name="Think-aloud", exact=True).click()
    page.wait_for_function(JUMPED, arg="They spoke")
    expect(page.get_by_role("button", name="appendix.pdf")).to_have_attribute(
        "aria-pressed", "true"
    )
    page.evaluate(SELECT, ["#paper > :not([hidden]) [data-page='1']", "they searched", "shelves"])
    expect(page.locator("#passage")).to_contain_text("they searched")
    page.get_by_label("Add a quote to Survey").click()
    save(page)
    named = Quote(survey, "they searched the shelves", "From appendix.pdf", 1, "a")
    assert named in study.codings.records("p1", "a")
    page.set_viewport_size(PHONE)
    assert overflow(page) <= 0


def test_finding_classes_values_and_nothing_applies(study, serve, open_page):
    served = serve(study.folder)
    page = open_page(served.link, refusals=[422])
    page.goto(f"{served.url}/annotate")
    boxes = page.locator("#tree input")
    assert [box.get_attribute("aria-label") for box in boxes.all()][:3] == [
        "Survey",
        "Think-aloud",
        "Other (Method)",
    ]
    for words, name in {
        "thinkaloud": "Aloud",
        "SPEAK": "Aloud",
        "setting other": "OtherSetting",
    }.items():
        page.get_by_label("Find a class").fill(words)
        expect(page.locator("#found input")).to_have_value(name)
    page.get_by_label("Find a class").fill("")
    page.evaluate(SELECT, ["#text", "watched", "at work"])
    expect(page.locator("#passage")).to_be_visible()
    boxes.first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    expect(page.locator("#check")).to_have_text("This coding is valid. Not yet coded: Setting.")
    page.keyboard.press("0")
    page.get_by_label("Why Aim has no answer").select_option("not reported")
    size = page.get_by_role("textbox", name="Sample size of Think-aloud")
    size.fill("a dozen")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Not saved")).to_be_visible()
    expect(page.locator("#check")).to_contain_text("not a number")
    size.fill("12")
    page.get_by_label("Add a note to Sample size of Think-aloud").click()
    page.get_by_label("Note on Sample size of Think-aloud").fill("two left early")
    save(page)
    aloud = Annotation("p1", "Aloud")
    empty = {NoAnswer("p1", "Setting", "nothing applies"), NoAnswer("p1", "aim", "not reported")}
    assert study.codings.records("p1") == empty | {
        *(aloud, Quote(aloud, "watched teachers at work")),
        *(twelve := Value("p1", "Aloud", "sampleSize", 12), Quote(twelve, None, "two left early")),
    }
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Remove Think-aloud").click()
    page.get_by_role("button", name="Save and next").click()
    expect(page.get_by_text("No paper is waiting")).to_be_visible()
    assert study.codings.records("p1") == empty


def test_a_suggested_facet_is_accepted_and_a_class_is_merged(study, serve, open_page):
    study.codings.add([Annotation("p2", "Survey")])
    served = serve(study.folder)
    page = open_page(served.link)
    row = """<li data-annotation='[["Setting", "", "", "", ""]]'><button data-accept>Accept"""
    answer = {"body": f"<section id=suggestions>{row}", "content_type": "text/html"}
    page.route("**/annotate/suggestions*", lambda route: route.fulfill(**answer))
    page.goto(f"{served.url}/annotate?paper=p1")
    page.get_by_role("button", name="Accept").click()
    save(page)
    assert study.codings.get("p1") == {Annotation("p1", "Setting")}

    page.get_by_role("link", name="Scheme").click()
    page.get_by_label("Find a class").fill("survey")
    page.locator("#found a").click()
    page.get_by_text("Merge it into another").click()
    page.get_by_label("The class that stays").fill("think aloud")
    page.get_by_role("radio").check()
    page.get_by_role("button", name="Merge the classes").click()
    expect(page.get_by_text("Merged Survey")).to_be_visible()
    assert study.codings.get("p2") == {Annotation("p2", "Aloud")}
