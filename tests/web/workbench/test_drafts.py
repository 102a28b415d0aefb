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


def test_a_draft_outlasts_a_save_in_another_tab_and_a_merge(study, serve, open_page):
    served = serve(study.folder)
    page = open_page(served.link)
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(f"{served.url}/annotate?paper=p1")
        expect(tab.locator("[name=class][value=Record]")).not_to_be_checked()
    page.bring_to_front()
    record = page.locator("[name=class][value=Record]")
    record.check()
    other.bring_to_front()
    other.locator("[name=class][value=Design]").check()
    other.keyboard.press("s")
    expect(other.get_by_text("Saved ")).to_be_visible()
    other.close()
    page.reload()
    expect(record).to_be_checked()
    expect(page.locator("[name=class][value=Design]")).to_be_checked()

    study.papers.duplicates.merge("p2", "p1")
    page.reload()
    expect(page.locator("#coding [name=paper]")).to_have_value("p2")
    expect(record).to_be_checked()
    page.keyboard.press("s")
    expect(page.get_by_text("Saved ")).to_be_visible()
    assert {each.subject for each in study.codings.get("p2")} == {"Design", "Record"}


def test_typing_stays_in_its_field_when_the_script_comes_late(study, serve, open_page):
    served = serve(study.folder)
    page = open_page(served.link)
    page.goto(f"{served.url}/keywords?paper=p1")
    held = []
    page.route("**/workbench.js", lambda route: held.append(route))
    page.get_by_label("Keyword", exact=True).first.press("Enter")
    expect(page.get_by_text("Kept “")).to_be_attached()
    own = page.get_by_label("A keyword of your own")
    own.focus()
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    page.wait_for_load_state()
    page.keyboard.type("usability")
    expect(own).to_have_value("usability")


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


def test_text_stays_in_its_own_row_through_back_and_anothers_edit(study, serve, open_page):
    entries = [study.glossary.add(term, "Old.") for term in ("diary", "log", "survey")]
    served = serve(study.folder)
    page = open_page(served.link, refusals=[409])
    page.goto(f"{served.url}/glossary")
    texts = page.get_by_label("Definition", exact=True)
    texts.nth(1).fill("Of logs.")
    page.get_by_label("New term").fill("draft")
    page.get_by_role("button", name="Remove diary").click()
    expect(texts).to_have_count(2)
    page.get_by_role("link", name="Papers", exact=True).click()
    page.get_by_role("heading", name="Papers").first.wait_for()
    page.go_back()
    expect(texts.first).to_have_value("Of logs.")
    expect(texts.last).to_have_value("Old.")
    expect(page.get_by_label("New term")).to_have_value("draft")

    study.glossary.edit(entries[1].id, text="Theirs.")
    page.get_by_role("button", name="Save log").click()
    expect(page.locator("#refused")).to_contain_text("Theirs.")
    page.reload()
    expect(page.get_by_text("changed it meanwhile, to “Theirs.”")).to_be_visible()
    page.get_by_role("button", name="Save log").click()
    expect(page.get_by_text("Saved “log”")).to_be_visible()
    assert [entry.text for entry in study.glossary.entries()] == ["Of logs.", "Old."]


def test_a_form_outlasts_a_restart_and_a_lost_link(study, serve, open_page):
    served = serve(study.folder)
    page = open_page(served.link, refusals=[401, 404, "net::"])
    page.goto(f"{served.url}/glossary")
    page.get_by_label("New term").fill("log")
    page.get_by_label("Its definition").fill("A record.")
    served.stop()
    page.get_by_role("button", name="Add").click()
    expect(page.locator("#refused")).to_contain_text("not answering")
    served = serve(study.folder, "--port", served.url.rpartition(":")[2])
    page.context.clear_cookies()
    page.get_by_role("button", name="Add").click()
    expect(page.locator("#refused")).to_contain_text("Open the link")
    page.goto(served.link)
    page.goto(f"{served.url}/nowhere")
    expect(page.get_by_role("heading", name="There is no such page")).to_be_visible()
    page.goto(f"{served.url}/glossary")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_text("Saved “log”")).to_be_visible()
    expect(page.get_by_label("New term")).to_have_value("")


def test_a_query_is_kept_and_an_update_is_answered_in_words(study, serve, open_page):
    served = serve(study.folder)
    page = open_page(served.link, refusals=[422])
    page.goto(f"{served.url}/query")

    def run(text):
        page.locator(".CodeMirror").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(text)
        page.keyboard.press("Control+Enter")

    insert = "INSERT DATA { <urn:dileo:paper:p1> %s }"
    run(insert % "ds:hasAnnotation [ a ds:Nonsense ]")
    expect(page.locator("#outcome .error")).to_contain_text("p1")
    expect(page.locator("#outcome")).not_to_contain_text("sh:")
    run(insert % 'dcterms:publisher "Us"')
    expect(page.locator("#outcome")).to_contain_text("The update is stored")
    run("SELECT ?mine { ?mine a ds:Paper }")
    expect(page.locator(".yasr tbody tr")).to_have_count(3)
    expect(page.locator(".parseErrorIcon")).to_have_count(0)
    page.goto(f"{served.url}/papers")
    page.go_back()
    expect(page.locator(".CodeMirror")).to_contain_text("?mine")

    page.get_by_label("A shipped query").select_option("uncoded")
    page.locator(".yasqe_queryButton").click()
    expect(page.locator(".yasr tbody")).to_contain_text("Paper 2")
