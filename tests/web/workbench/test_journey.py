"""A new user's way from an empty study to patterns, by keyboard."""

from playwright.sync_api import expect

from dileo.model.records import Annotation
from dileo.study import Study

RIS = "".join(
    f"TY  - JOUR\nID  - {id}\nTI  - {title}\nAB  - {title}, in brief.\nPY  - 2011\nER  - \n\n"
    for id, title in (("survey", "A survey of readers"), ("other", "Steam engines"))
)
PRACTICES = ("Design Effectiveness Record FieldStudies", "Documentation Measure LaboratoryStudies")
SHEET = "paper,class\n" + "".join(
    f"s{n},{name}\n" for n in range(30) for name in PRACTICES[n % 2].split()
)


def press(page, key):
    """Press a key that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def activate(page, role, name):
    page.get_by_role(role, name=name).first.focus()
    press(page, "Enter")


def upload(page, name, text):
    activate(page, "link", "Overview")
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("Files").set_input_files(file)
    activate(page, "button", "Add to the study")


def annotate(page, *classes):
    activate(page, "link", "Annotate")
    expect(page.locator("#text h2")).to_have_text("A survey of readers")
    page.keyboard.press("/")
    for name in classes:
        page.keyboard.type(f"{name}\n")
    page.get_by_label("Record has performed Survey studies").press("Space")
    expect(page.locator("#check")).to_contain_text("Dimensions")  # a facet that the paper lacks
    press(page, "n")
    expect(page.get_by_text("No paper is waiting")).to_be_visible()


def test_from_an_empty_study_to_patterns(tmp_path, serve, open_page):
    study = Study.create(tmp_path / "study")
    served = serve(study.folder, "--coder", "b")
    page = open_page(served.link)
    upload(page, "export.ris", RIS)
    expect(page.get_by_role("status").first).to_contain_text("Read 2 papers: 2 new.")

    activate(page, "link", "Screen")
    page.get_by_label("A coding of my own").press("Space")
    page.get_by_label("Your name").fill("a")
    press(page, "Enter")
    first = page.locator("article h2").inner_text()
    press(page, "i")
    press(page, "u")
    expect(page.locator("article h2")).to_have_text(first)
    assert study.screening.decisions() == []
    for _ in range(2):
        if "survey" in page.locator("article h2").inner_text():
            press(page, "i")
        else:
            page.keyboard.type("rin engineering\n")  # its i and e are text, not decisions
            press(page, "e")
    expect(page.get_by_text("Nothing left to screen")).to_be_visible()
    assert study.screening.flow().reasons == {"in engineering": 1}

    annotate(page, "design", "record", "survey")
    activate(page, "link", "Team")
    activate(page, "button", "Hand over the abstracts")
    annotate(open_page(served.coders["b"]), "description", "record", "survey", "report")
    assert study.codings.coded() == set()
    page.bring_to_front()  # Firefox ticks no box in a window that lacks the focus

    activate(page, "link", "Adjudicate")
    activate(page, "link", "A survey of readers")
    expect(page.locator(".differs")).to_have_count(3)
    page.get_by_label("Keep Design").press("Space")
    press(page, "s")
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    assert study.codings.get("survey") == {
        Annotation("survey", "Record", "hasPerformed", "SurveyStudies"),
        *(Annotation("survey", name) for name in ("Design", "Record", "SurveyStudies")),
    }

    upload(page, "coding.csv", SHEET)  # the form names its sender as the coder
    assert len(study.codings.coded("a")) == 31
    activate(page, "link", "Patterns")
    expect(page.locator(".notice.warning")).to_contain_text("30 papers is in no result")
    activate(page, "link", "settle or accept it")
    activate(page, "button", "Accept a’s coding")
    activate(page, "link", "Patterns")
    press(page, "m")
    expect(page.locator(".verdict")).to_contain_text("2 distinct types")
    expect(page.locator("#pattern-1")).to_contain_text("Design")
    with page.expect_download() as download:
        page.get_by_text("Download the report").press("Enter")
    assert "Studies coded (n = 31)" in download.value.path().read_text(encoding="utf-8")
    activate(page, "link", "See the")
    expect(page.locator(".listing li")).to_have_count(len(study.runs.get().patterns[0].papers))
