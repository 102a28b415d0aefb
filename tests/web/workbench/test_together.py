"""Several people at once, and what the forms refuse."""

import re

import httpx
from playwright.sync_api import expect

from dileo.model.records import Annotation, Paper


def classes(study, paper, coder=None):
    return {a.subject for a in study.codings.get(paper, coder)}


def client(link):
    visitor = httpx.Client(base_url=link.partition("/?")[0], follow_redirects=True, timeout=60)
    visitor.get(link)
    return visitor


def test_pages_show_others_changes_and_nobody_overwrites_in_silence(study, serve, open_page):
    study.codings.add([Annotation("p1", "Design"), Annotation("p1", "Report")])
    served = serve(study.folder)
    overview, page = open_page(served.link), open_page(served.link, refusals=[409])
    page.goto(f"{served.url}/annotate?paper=p1")
    page.locator("[value=Record]").check()

    study.codings.replace("p1", [Annotation("p1", "Design"), Annotation("p1", "FieldStudies")])
    study.codings.add([Annotation("p2", "Design")])
    expect(overview.locator("#steps")).to_contain_text("2 with an accepted coding · 1 not coded")
    expect(page.locator("#changed")).to_be_visible()
    expect(page.locator("[value=Record]")).to_be_checked()

    page.keyboard.press("s")
    expect(page.get_by_role("alert")).to_contain_text("They added: Field studies.")
    expect(page.get_by_role("alert")).to_contain_text("They removed: Report.")
    assert classes(study, "p1") == {"Design", "FieldStudies"}
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved p1")).to_be_visible()
    assert classes(study, "p1") == {"Design", "FieldStudies", "Record"}


def test_the_patterns_page_follows_a_run_going_stale_and_a_new_run(demo, serve, open_page):
    page = open_page(f"{serve(demo.folder).url}/patterns")
    paper = demo.runs.get().patterns[0].papers[0]
    demo.screening.decide(paper, "final", include=False)
    expect(page.get_by_text("This run is stale")).to_be_visible()
    demo.screening.undo("final")
    expect(page.get_by_text("This run is stale")).to_have_count(0)
    demo.papers.remove(paper)
    expect(page.get_by_text("This run is stale")).to_be_visible()
    run = demo.runs.mine()
    expect(page.get_by_text(f"Run {run.id}")).to_be_visible()
    expect(page.get_by_text("This run is stale")).to_have_count(0)


def test_an_invalid_coding_is_flagged_as_you_go_and_never_stored(study, serve, open_page):
    (study.folder / "shapes").mkdir(exist_ok=True)
    (study.folder / "shapes" / "no-reports.ttl").write_text(
        "@prefix sh: <http://www.w3.org/ns/shacl#> . <urn:shape> a sh:NodeShape ; sh:in () ;"
        ' sh:targetClass <https://w3id.org/dileo/ontology#Report> ; sh:message "No reports" .'
    )
    page = open_page(serve(study.folder).link, refusals=[422])
    page.get_by_role("link", name="Annotate", exact=True).click()
    page.locator("[value=Report]").check()
    expect(page.locator("#check .error")).to_contain_text("No reports")
    page.keyboard.press("s")
    expect(page.get_by_text("Not saved")).to_be_visible()
    expect(page.locator("[value=Report]")).to_be_checked()
    assert study.codings.coded() == set()


def test_a_stale_adjudication_or_glossary_edit_is_refused(study, serve):
    for coder, name in (("a", "Design"), ("b", "Record")):
        study.codings.add([Annotation(paper, name) for paper in ("p1", "p2")], coder)
    entry = study.glossary.add("survey", "Asking people.")
    owner = client(serve(study.folder).link)
    version = re.search('name="version" value="(.*?)"', owner.get("/adjudicate?paper=p1").text)[1]
    study.adjudication.adjudicate("p1", [Annotation("p1", "Design")], by="c")
    form = {"paper": "p1", "version": version, "keep": '[["Record", null, null, null]]'}
    assert owner.post("/adjudicate", data=form).status_code == 409
    assert classes(study, "p1") == {"Design"}

    study.glossary.edit(entry.id, text="Asking many people.")
    form = {"id": entry.id, "old_term": "survey", "old_text": entry.text, "action": "save"}
    answer = owner.post("/glossary", data=form | {"term": "survey", "text": "Mine."})
    assert answer.status_code == 409
    assert [entry.text for entry in study.glossary.entries()] == ["Asking many people."]


def test_agreed_and_lone_codings_are_accepted(study, serve):
    study.codings.add([Annotation("p1", "Design"), Annotation("p2", "Design")], "a")
    study.codings.add([Annotation("p1", "Design")], "b")
    study.codings.add([Annotation("p3", "Design")], "a")
    study.screening.decide("p3", "b", include=False)
    owner = client(serve(study.folder).link)
    assert re.search("agree fully on <a [^>]*>1 paper", owner.get("/adjudicate").text)
    owner.post("/adjudicate/accept")
    assert study.codings.coded() == {"p1"}
    owner.post("/adjudicate/accept", data={"coder": "a"})
    assert study.codings.coded() == {"p1", "p2"}


def test_a_coder_acts_only_as_themselves_and_is_blind(study, serve):
    study.codings.add([Annotation("p1", "Design")])
    study.codings.add([Annotation("p1", "Record")], "other-coder")
    study.screening.decide("p1", "other-coder", include=False, reason="their reason")
    coder = client(serve(study.folder, "--coder", "a").coders["a"])
    coder.cookies["dileo-name"] = "other-coder"
    assert not re.search("their reason|other-coder", coder.get("/screen?paper=p1").text)
    assert 'name="stored" value="[]"' in coder.get("/annotate?paper=p1").text
    for path in (
        "/",
        "/name",
        "/patterns",
        "/adjudicate",
        "/adjudicate/accept",
        "/adjudicate/groups",
    ):
        assert coder.post(path).status_code == 403
    for path in ("/keywords", "/glossary", "/glossary/candidates", "/annotate/reject"):
        assert coder.post(path).status_code == 403
    assert "data-reject" not in coder.get("/annotate/suggestions?paper=p2").text
    assert coder.get("/glossary/candidates").status_code == 403
    assert coder.get("/adjudicate?paper=p1").status_code == 403

    form = {"paper": "p1", "version": study.codings.version("p1", "a"), "class": "Measure"}
    assert coder.post("/annotate", data=form).status_code == 409  # as the accepted coding
    for _ in range(2):  # saving the same twice is no conflict
        assert coder.post("/annotate", data=form | {"coder": "a"}).status_code == 200
    assert (classes(study, "p1"), classes(study, "p1", "a")) == ({"Design"}, {"Measure"})


def test_an_upload_takes_a_wide_sheet_and_a_full_text(study, serve):
    sheet = b"paper,Goals,Means\np1,Design,Field studies; Survey studies\np2,Design,Field studies\n"
    text = b"# Paper 1\n\nThe whole text of the first of the papers in this study."
    files = [("files", ("codes.csv", sheet)), ("files", ("p1.md", text))]
    owner = client(serve(study.folder).link)
    answer = owner.post("/", files=files).text
    assert "1 full text" in answer
    assert "codes.csv is not imported yet" in answer
    upload = answer.partition("/sheet?upload=")[2].partition('"')[0]
    assert "Read " in owner.post("/sheet", data={"upload": upload, "action": "import"}).text
    assert classes(study, "p1") == {"Design", "FieldStudies", "SurveyStudies"}
    assert "The whole text" in owner.get("/annotate?paper=p1").text
    for coder, name in (("a", "Design"), ("b", "Record")):
        study.codings.add([Annotation("p1", name)], coder)
    assert "The whole text" in owner.get("/adjudicate?paper=p1").text


def test_bad_input_gets_its_reason_and_stores_nothing(study, serve):
    owner, revision = client(serve(study.folder).link), study.workspace.db.revision()
    sheet = {
        "files": (
            "../codes.csv",
            b"paper,class\np1,Design\np2,Oops\np1,Record\n",
        )
    }
    answer = owner.post("/", files=sheet)
    assert answer.status_code == 422
    assert "<li>codes.csv, row 3" in answer.text
    for path, reason in {
        "/annotate?paper=nope": "no paper",
        "/papers?from=-1": "whole number",
        "/papers?list=1": "choose the count again",
        "/plan?class=Desing": "Design",
        "/query?name=nope": "no query",
    }.items():
        answer = owner.get(path)
        assert (answer.status_code, reason in answer.text) == (400, True), path
    assert owner.post("/annotate", data={"paper": "p1", "edits": "[1]"}).status_code == 400
    assert owner.post("/patterns", data={"method": "magic"}).status_code == 400
    assert study.workspace.db.revision() == revision

    study.settings.ontology.write_text("not Turtle <")
    answer = owner.get("/")
    assert (answer.status_code, "ontology.ttl" in answer.text) == (400, True)


def test_an_upload_matches_by_a_long_file_name_and_tells_of_new_papers(study, serve):
    title = "How the readers of a digital library search, browse and give up, seen in its logs"
    study.papers.add(Paper("p4", title))
    names = (f"{title}.md", "stray.md", "я" * 200 + ".md")
    files = [("files", (name, b"The whole text of one of the papers.")) for name in names]
    owner = client(serve(study.folder).link)
    answer = owner.post("/", files=files).text
    assert f">{title}</a>" in answer.partition("by its title")[0]
    owner.post("/name", data={"name": "a"})
    assert "The whole text" in owner.get("/screen?paper=p4").text  # it has no abstract
    assert answer.count("matched no paper") == 2
    assert ">6</a> not screened" in answer


def test_a_list_that_others_have_shortened_shows_its_last_page(study, serve):
    study.screening.decide("p1", "ann", True)
    study.screening.decide("p1", "bob", False)
    owner = client(serve(study.folder).link)
    for path in ("/screen/conflicts", "/papers"):
        page = owner.get(path, params={"from": 50}).text
        assert "/paper?paper=p1" in page
        assert 'rel="prev"' not in page


def test_a_joint_result_is_not_offered_as_a_rater(study, serve):
    for rater in ("ann", "bob", "cy", "Final"):
        study.screening.decide("p1", rater, True)
    page = client(serve(study.folder).link).get("/agreement").text
    assert re.findall(r'name="who" value="(\w+)"', page) == ["ann", "bob", "cy"]
