"""History, undo, tags and clashes, on screen."""

import shutil

from playwright.sync_api import expect

from dileo.model.records import Annotation, Paper
from dileo.study import Study


def test_a_change_is_undone_once_and_after_what_rests_on_it(study, serve, open_page):
    added = study.history.list()[0]
    study.codings.add([Annotation("p1", "Design"), Annotation("p2", "Record")])
    served = serve(study.folder)
    page = open_page(served.link, refusals=[409])
    page.goto(f"{served.url}/name")
    page.get_by_label("Your name").fill("Ann")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("link", name="Working as Ann").wait_for()

    page.goto(f"{served.url}/history")
    page.get_by_role("button", name=f"Undo: {added.summary}").click()
    expect(page.get_by_role("alert")).to_contain_text("Design")
    page.get_by_role("link", name=added.summary).click()
    expect(page.locator("section", has_text="What rests on it")).to_contain_text("Design")
    page.wait_for_load_state()

    page.goto(f"{served.url}/history?paper=p1")
    page.get_by_role("button", name="Undo").first.dblclick()
    expect(page.locator(".change")).to_have_count(3)
    assert study.codings.coded() == {"p2"}
    assert [entry.who == "Ann" for entry in study.history] == [True, False, False]

    page.goto(f"{served.url}/history")
    page.get_by_label("A new tag").fill("submitted")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Tagged this state")).to_be_visible()
    assert [entry.tag for entry in study.history.tags()] == ["submitted"]


def test_a_coder_sees_and_undoes_their_own_changes(study, serve, open_page):
    for coder, name in (("a", "Design"), ("b", "Record")):
        study.codings.add([Annotation("p1", name)], coder)
    page = open_page(serve(study.folder, "--coder", "a").coders["a"])
    page.get_by_role("link", name="History").first.click()
    expect(page.locator(".change")).to_have_count(1)
    page.get_by_role("button", name="Undo").focus()
    study.codings.add([Annotation("p2", "Report")], "a")
    for _ in range(2):  # the second look starts once the first has been dealt with
        page.wait_for_event("response", lambda answer: answer.url.endswith("/history"))
    expect(page.locator("button:focus")).to_have_accessible_name("Undo: Added Design (Paper 1)")
    page.get_by_role("link", name="Design").focus()
    expect(page.locator(".change")).to_have_count(2)
    study.codings.replace("p2", [], "a")
    page.get_by_role("link", name="Design").click()
    page.get_by_role("button", name="Undo this change").click()
    expect(page.locator(".undone")).to_contain_text("Design")
    assert study.codings.coders() == ["b"]


def test_a_clash_is_announced_and_decided(study, tmp_path, serve, open_page):
    copy = Study(shutil.copytree(study.folder, tmp_path / "copy"))
    study.papers.add(Paper("p1", year=1999))
    copy.papers.add(Paper("p1", year=2020))
    shutil.copytree(copy.folder / "history", study.folder / "history", dirs_exist_ok=True)
    page = open_page(serve(study.folder).link)
    page.get_by_role("link", name="See what to decide").click()
    page.locator("#clashes .change", has_text="2020").get_by_role("button").click()
    expect(page.get_by_text("Decided the clash")).to_be_visible()
    assert (study.history.clashes(), study.papers.get("p1").year) == ([], 2020)
