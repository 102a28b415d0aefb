"""Screening in the browser, through both stages."""

from playwright.sync_api import expect

from browsing import PHONE, overflow


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_rater_goes_from_abstracts_to_full_texts(study, serve, open_page):
    study.protocol.set_raters(1, "full text")
    study.protocol.add("inclusion", "Has <b>users</b>")
    served = serve(study.folder, "--coder", "a")
    page = open_page(served.coders["a"])
    page.goto(f"{served.url}/screen")
    expect(page.locator("#criteria")).to_contain_text("Has <b>users</b>")
    expect(page.locator("article mark.for")).to_have_text(["users"])
    for key in "ime":
        press(page, key)
    expect(page.get_by_role("heading", name="Your maybes")).to_be_visible()
    page.get_by_role("link", name="Go on to the full texts").click()
    expect(page.locator("#progress")).to_contain_text("2 to go")
    page.set_viewport_size(PHONE)
    assert overflow(page) == 0
    for key in "eun":
        press(page, key)
    press(page, "i")
    second = study.screening.flow().stages["full text"]
    assert (second.entered, second.not_retrieved, second.excluded, second.passed) == (2, 1, 0, 1)
    page = open_page(served.link)
    expect(page.locator("#steps")).to_contain_text("1 included · 1 excluded · 1 not retrieved")
    expect(page.locator("#selection")).to_contain_text("Reports not retrieved (n = 1)")
