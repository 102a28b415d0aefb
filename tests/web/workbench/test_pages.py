"""Every page, in a real browser."""

import io
import re
import zipfile

import httpx
from playwright.sync_api import expect

from browsing import PHONE, overflow
from dileo.model.records import Annotation, Paper
from dileo.study import Study

MARKUP = "<img src=x onerror=alert(1)></textarea>\"'&"
PAGES = (
    *("/", "/papers", "/papers?q=img", "/name", "/screen", "/annotate", "/adjudicate"),
    *("/agreement", "/keywords", "/glossary", "/glossary/candidates", "/patterns", "/gaps"),
    *("/trends", "/plan?class=Design", "/query", "/describe"),
)
UNLABELLED = """[...document.querySelectorAll('input:not([type=hidden]), select, textarea')]
    .filter(field => !field.labels.length && !field.ariaLabel && !field.closest('.yasgui'))
    .map(field => field.outerHTML)"""


def tour(page, url, paths):
    for path in paths:
        assert page.goto(url + path).status == 200, path
        expect(page.get_by_text("Looking for suggestions")).to_have_count(0)
        assert page.locator("main img").count() == 0, path
        assert overflow(page) == 0, path
        assert page.evaluate(UNLABELLED) == [], path


def test_every_page_of_an_empty_study_works_without_a_token(tmp_path, serve, open_page):
    served = serve(Study.create(tmp_path / "study").folder)
    page = open_page(served.url)
    expect(page.get_by_text("You can look, but not change anything")).to_be_visible()
    tour(page, served.url, PAGES)
    for path in ("/papers", "/screen", "/annotate"):
        assert (
            "No papers yet"
            in httpx.get(served.url + path, cookies={"dileo-name": "a"}, timeout=60).text
        )
    assert "<table" not in httpx.get(f"{served.url}/agreement", timeout=60).text


def test_every_page_fits_a_phone_and_text_stays_text(demo, serve, open_page):
    demo.papers.add(Paper("#1&", MARKUP, abstract=f"A survey is a study of {MARKUP} readers."))
    for coder, name in ((MARKUP, "Design"), ("b", "Record")):
        demo.codings.add([Annotation("#1&", name, group=MARKUP)], coder)
    demo.glossary.add(MARKUP, MARKUP)
    served = serve(demo.folder)
    page = open_page(served.link, PHONE)
    page.goto(f"{served.url}/name")
    page.get_by_label("Your name").fill(MARKUP)
    page.get_by_text("Continue").click()
    paper = (f"/{name}?paper=%231%26" for name in ("screen", "annotate", "adjudicate", "keywords"))
    tour(page, served.url, (*PAGES, *paper))


def test_insights_lead_to_their_papers_and_queries_run(demo, serve, open_page, tmp_path_factory):
    served = serve(demo.folder)
    page = open_page(f"{served.url}/gaps?rows=Activity&columns=Means")
    count = page.locator(".gap-map .gap a").last.inner_text().strip("()")
    page.locator(".gap-map .gap a").last.click()
    expect(page.locator("#total")).to_have_attribute("data-total", count)
    expect(page.locator("h1")).to_contain_text("have both, but not linked")

    page.get_by_role("link", name="Map", exact=True).click()
    page.get_by_label("Columns").select_option("Year")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".cross figcaption")).to_contain_text("by Year")
    bubble = page.locator(".cross a").first
    count = bubble.text_content()
    bubble.click()
    expect(page.locator("#total")).to_have_attribute("data-total", count)

    page.get_by_role("link", name="Trends").click()
    page.locator("figure", has_text="Design").first.get_by_role("link").first.click()
    expect(page.locator(".listing li")).to_have_count(18)
    page.goto(f"{served.url}/papers")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("51 to 100 of 243")).to_be_visible()

    page.get_by_role("link", name="Planner").click()
    page.get_by_label("Goals").select_option("Design")
    page.get_by_label("Dimensions").select_option("Effectiveness")
    page.get_by_role("button", name="Plan").click()
    page.locator("tr", has_text="Survey studies").first.get_by_role("link").click()
    expect(page.locator(".listing li")).to_have_count(7)

    page.get_by_role("link", name="SPARQL").click()
    page.locator(".yasqe_queryButton").click()
    expect(page.locator(".yasr tbody tr").first).to_be_visible()
    page.locator(".CodeMirror").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("SELECT (COUNT(*) AS ?n) { ?p a ds:Paper")
    page.keyboard.press("Control+Space")  # by default this asks a public service
    page.keyboard.type(" }")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".yasr tbody")).to_contain_text("243")
    expect(page.locator(".yasr tbody")).not_to_contain_text("integer")
    page.keyboard.press("Control+a")
    page.keyboard.insert_text('SELECT ("=1+1" AS ?title) {}')
    page.get_by_role("button", name="Download the result").click()
    folder = tmp_path_factory.getbasetemp() / "downloads"  # Firefox's driver announces no blob
    for _ in range(600):
        page.wait_for_timeout(100)
        whole = (path for path in folder.glob("*") if path.suffix in ("", ".csv"))
        if lines := b"".join(path.read_bytes() for path in whole).split():
            break
    assert lines == [b"title", b"'=1+1"]

    packed = httpx.get(f"{served.url}/report/download?file=write-up.zip", timeout=60).content
    assert "features.tex" in zipfile.ZipFile(io.BytesIO(packed)).namelist()


def test_suggestions_show_their_evidence_and_can_be_taken_or_refused(study, serve, open_page):
    page = open_page(serve(study.folder).link)
    page.get_by_role("link", name="Annotate", exact=True).click()
    page.get_by_label(re.compile(r"^Accept \d: Survey studies$")).click()
    page.locator(".taken [data-evidence]").click()
    page.wait_for_function("() => /questionnaire/.test([...CSS.highlights.get('current') ?? []])")
    page.get_by_label("Reject Design", exact=True).click()
    expect(page.get_by_label("Reject Design", exact=True)).to_have_count(0)
    page.locator("[value=Record]").focus()
    expect(page.locator("#definition")).to_contain_text(study.insights.names.definition("Record"))
    page.keyboard.press("s")
    expect(page.get_by_text("Saved p1")).to_be_visible()
    assert study.codings.get("p1") == {Annotation("p1", "SurveyStudies")}


def test_keywords_and_glossary_take_edits_and_additions(study, serve, open_page):
    served = serve(study.folder)
    page = open_page(served.link)
    page.get_by_role("link", name="Keywords").click()
    best = page.get_by_label("Keyword", exact=True).first
    best.fill("reader studies")
    best.press("Enter")
    expect(page.get_by_text("Kept “reader studies”")).to_be_visible()
    page.get_by_label("A keyword of your own").fill("usability")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Kept “usability”")).to_be_visible()
    kept = {keyword.text: keyword.source for keyword in study.keywords.accepted("p1")}
    assert kept == {"reader studies": "edited", "usability": "added"}

    page.goto(f"{served.url}/glossary/candidates?paper=p1")
    page.get_by_label("Definition").first.fill("A managed collection.")
    page.get_by_role("button", name="Keep").first.click()
    page.get_by_role("link", name="The glossary").click()
    page.get_by_label("New term").fill("survey")
    page.get_by_label("Its definition").fill("Asking people.")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_label("Term", exact=True)).to_have_count(2)
    texts = {entry.text for entry in study.glossary.entries()}
    assert texts == {"A managed collection.", "Asking people."}


def test_each_group_is_edited_by_itself(study, serve, open_page):
    study.codings.add([Annotation("p1", "Design", group="1")])
    served = serve(study.folder)
    page = open_page(served.link)
    page.goto(f"{served.url}/annotate?paper=p1")
    expect(page.locator("[value=Design]")).to_be_checked()
    page.get_by_text("several experiments").click()
    page.get_by_label("Code each as a group").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("[value=Design]")).not_to_be_checked()
    page.locator("[value=Record]").check()
    page.keyboard.press("s")
    expect(page.get_by_text("Saved p1")).to_be_visible()
    assert {(a.subject, a.group) for a in study.codings.get("p1")} == {
        ("Design", "1"),
        ("Record", "2"),
    }
