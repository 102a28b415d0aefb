"""The Adjudicate and Agreement pages."""

from playwright.sync_api import expect

from dileo.model.records import Annotation
from dileo.review.people import model_name


def code(study, coder, *classes, group=None):
    study.codings.add([Annotation("p1", name, group=group) for name in classes], coder)


def test_choices_outlast_a_refusal_and_a_rejection_outlasts_a_correction(study, serve, open_page):
    code(study, "a", "Design", "Record", group="Exp 1")
    code(study, "b", "Record", "Report", group="first")
    study.codings.add([Annotation("p2", "Design")], model_name("small"))
    served = serve(study.folder)
    page = open_page(served.link, refusals=[409])
    page.goto(f"{served.url}/adjudicate?paper=p1")
    expect(page.locator(".differs")).to_have_count(4)
    page.get_by_label("b: first").fill("exp 1")
    page.get_by_role("button", name="Use these names").click()
    expect(page.locator(".differs")).to_have_count(2)

    page.get_by_label("Keep Design").check()
    page.get_by_label("Keep Record").uncheck()
    code(study, "b", "Measure", group="first")
    settle = page.get_by_role("button", name="Settle and next")
    settle.click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    for _ in range(2):
        expect(page.locator(".differs")).to_have_count(3)
        expect(page.get_by_label("Keep Design")).to_be_checked()
        expect(page.get_by_label("Keep Record")).not_to_be_checked()
        page.reload()
    settle.dblclick()
    expect(page.get_by_text("Settled p1")).to_be_visible()
    expect(page.get_by_text("A language model made this coding")).to_be_visible()
    assert study.codings.get("p1") == {Annotation("p1", "Design", group="Exp 1")}

    code(study, "a", "Analyze", group="Exp 1")
    page.get_by_role("link", name="Paper 1").click()
    expect(page.locator(".differs")).to_contain_text("a added it")
    page.get_by_label("Keep Analyze").check()
    settle.click()
    expect(page.get_by_text("Settled p1")).to_be_visible()
    assert {each.subject for each in study.codings.get("p1")} == {"Design", "Analyze"}

    page.goto(f"{served.url}/agreement")
    page.get_by_label("small (model-labelled)").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("these figures are model-labelled")).to_be_visible()
