"""Nothing typed is lost or misplaced, and nothing is done twice."""

import httpx
from playwright.sync_api import expect


def test_a_draft_outlasts_a_reload_and_a_cut_and_is_one_persons(study, serve, open_page):
    served = serve(study.folder, "--coder", "a", "--coder", "b")
    page = open_page(served.coders["a"], refusals=[409, "net::"])
    address, record = f"{served.url}/annotate?paper=p1", page.locator("[name=class][value=Record]")
    page.goto(address)
    record.check()
    page.reload()
    expect(record).to_be_checked()
    expect(page.get_by_text("changes of yours that are not saved")).to_be_visible()

    page.route("**/annotate", lambda route: route.abort())
    page.keyboard.press("s")
    expect(page.locator("#refused")).to_contain_text("not answering")
    page.unroute("**/annotate")

    other = page.context.new_page()
    other.goto(served.coders["b"])
    other.goto(address)
    expect(other.locator("[name=class]:checked")).to_have_count(0)
    page.keyboard.press("s")
    expect(page.locator("#refused")).to_contain_text("another link")
    assert study.codings.coders() == []

    other.goto(served.coders["a"])
    with page.expect_navigation():
        page.keyboard.press("s")
    expect(record).to_be_checked()
    expect(page.locator(".form-note")).to_have_count(0)
    assert [each.subject for each in study.codings.get("p1", "a")] == ["Record"]


def test_a_form_whose_answer_was_lost_is_done_once(study, serve):
    served = serve(study.folder)
    with httpx.Client(base_url=served.url, timeout=60) as owner:
        owner.get(served.link)
        form = {"action": "add", "term": "survey", "text": "Asking people."}
        sent = [owner.post("/glossary", data=form, headers={"Idempotency-Key": "1"})]
        study.glossary.reject([entry.id for entry in study.glossary.entries()])
        sent.append(owner.post("/glossary", data=form, headers={"Idempotency-Key": "1"}))
    assert [answer.json()["saved"] for answer in sent] == [True, True]
    assert study.glossary.entries() == []
