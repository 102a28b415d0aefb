"""A person with only a spreadsheet, from an empty study to a report."""

from playwright.sync_api import expect

from dileo.study import Study
from dileo.web.workbench.advice import without_commands

KINDS = ("Diary; Interview,home,no,readers", "Click logs,online,yes,developers")
SHEET = "Ref,Title,Year,Method,Setting,Open data,Audience,Desk\n" + "".join(
    f"S{n},A study called {n:x}{n * 7919:x},{2005 + n // 3},{KINDS[n % 2]},{'AB'[n % 4 // 2]}\n"
    for n in range(40)
).replace("Interview", "Intervew", 1)


def upload(page, text):
    page.get_by_role("link", name="Overview").click()
    file = {"name": "my review.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("Files").set_input_files(file)
    page.get_by_role("button", name="Add to the study").click()
    expect(page.locator("h1")).to_have_text("How my review.csv is read")


def test_from_a_spreadsheet_to_a_report(tmp_path, serve, open_page):
    study = Study.create(tmp_path / "study")
    page = open_page(serve(study.folder).link, refusals=[400, 422])
    upload(page, SHEET)
    expect(page.locator("#reading")).to_contain_text("may be a slip for 'Interview'")
    assert "dileo " not in page.locator("main").inner_text()
    assert not study.papers.count()

    page.get_by_label("Read “Intervew” as “Interview”").check()
    page.get_by_label("Facet or field of Setting").fill("Place")
    page.get_by_label("Read Desk as").select_option("Title")
    page.get_by_role("button", name="Read it again").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot both be the title")
    page.get_by_label("Read Desk as").select_option("Not read")
    page.get_by_role("button", name="Read it again").click()
    expect(page.locator("#reading")).to_contain_text("Place")
    expect(page.locator("#reading")).not_to_contain_text("Intervew")
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#imported")).to_contain_text("Read 40 papers: 40 new")
    expect(page.locator("#imported")).to_contain_text("A study called")
    coded = study.insights.coded()
    assert len(coded.having("method.interview")) == 20
    assert {"place", "method"} <= set(coded.names.facets)
    assert "desk" not in coded.names.facets

    # The next version keeps the corrections, and brings a class of its own.
    upload(page, f"{SHEET}S40,Another one,2020,Eye tracking,home,no,readers,A\n")
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#refused")).to_contain_text("Eye tracking")
    page.get_by_label("“Eye tracking” in Method").select_option("Add it to the scheme")
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#imported")).to_contain_text("41 papers: 1 new, and 40 that the study had")

    page.locator("#steps [aria-current] a.button").click()
    page.get_by_role("button", name="Mine").click()
    expect(page.locator(".verdict")).to_contain_text("2 distinct types")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert all(text in report for text in ("2 distinct types", "Place", "Eye tracking"))


def test_a_page_leaves_out_what_is_advice_for_the_command_line():
    said = {
        "the study has no run yet; make one with `dileo mine`": "the study has no run yet",
        "'a' has two titles; give one another id, or import with --same-papers if so": (
            "'a' has two titles; give one another id"
        ),
        "`dileo mapping` shows how the columns were read": "",
        "it needs the parameter class, as in -p class=...": "it needs the parameter class",
        "pages 1--9; dileo reads them": "pages 1--9; dileo reads them",
    }
    assert {text: without_commands(text) for text in said} == said
