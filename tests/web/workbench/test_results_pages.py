"""What the pages of results say when there is little to show, or the study has moved on."""

import time

from lxml import html
from starlette.testclient import TestClient

from dileo.model.records import Annotation, Paper
from dileo.web.app import create_app


def owner(study):
    headers = {"Authorization": f"Bearer {study.team.owner_token()}"}
    return TestClient(create_app(study), "http://127.0.0.1", headers=headers)


def mined(client, **settings):
    page = client.post("/patterns", data=settings).text
    while "data-busy" in page:
        time.sleep(0.05)
        page = client.get("/patterns").text
    return page


def test_patterns_keeps_its_settings_drops_an_old_error_and_says_why_a_run_is_stale(study):
    client = owner(study)
    assert "nothing to mine" in mined(client, seed=7)
    assert (
        "dileo " not in html.fromstring(client.get("/patterns").text).find(".//main").text_content()
    )
    study.codings.add(Annotation(f"p{n}", name) for n in (1, 2, 3) for name in ("Design", "Record"))
    page = client.get("/patterns").text
    assert "nothing to mine" not in page
    assert html.fromstring(page).xpath("//input[@name='seed']/@value") == ["7"]

    assert "No patterns" in mined(client, seed=7)
    assert "No class rose or fell" in client.get("/trends").text
    for n in (1, 2, 3):
        study.screening.decide(f"p{n}", "a", n > 1)
    assert (
        "screening left out 0 when it was mined, and now leaves out 1"
        in client.get("/patterns").text
    )
    assert "so mine again" in client.get("/").text


def test_a_sample_is_drawn_coded_and_estimated_from(study):
    study.papers.add(*(Paper(f"q{n}", f"A survey of {n}", 2000 + n % 5) for n in range(27)))
    client = owner(study)
    assert "Draw a random sample" in client.get("/estimates").text
    assert "still to code" in client.post("/estimates", data={"size": 12}).text
    sample = study.estimates.waiting()
    study.codings.add(
        Annotation(id, ("Design", "Description")[n % 2]) for n, id in enumerate(sample)
    )
    page = html.fromstring(client.get("/estimates").text)
    assert "from a sample of 12 papers, drawn at random" in page.text_content()
    design = next(e for e in study.estimates.estimate().classes if e.name == "Design")
    assert f"({design.low:.0%} to {design.high:.0%})" in page.xpath("string(//tr[th='Design'])")


def test_a_sheet_is_read_again_in_another_layout_or_from_a_mapping_as_text(study):
    client, sheet = owner(study), "Key,p1,p2\nGoals,Design,Description\nActivity,Record,Record\n"
    address = client.post("/", files={"files": ("turned.csv", sheet.encode())}).url
    form = {"upload": address.params["upload"], "scheme": "study"}
    refused = client.post("/sheet", data=form | {"action": "text", "mapping": "idd = 'Key'"})
    assert "the mapping: unknown setting" in refused.text
    lost = client.post("/sheet", data=form | {"action": "text", "mapping": "id = 'Nope'"}).text
    assert "has no column" in lost
    assert "Forget my corrections" in lost

    client.post("/sheet", data=form | {"action": "check", "layout": "columns"})
    client.post("/sheet", data=form | {"action": "import"})
    assert study.codings.get("p2") == {Annotation("p2", "Description"), Annotation("p2", "Record")}
    assert "imported or discarded" in client.get(address).text


def test_a_later_sheet_brings_a_new_facet_whose_class_has_a_namesake(study):
    client = owner(study)
    study.scheme.add("Other", "Goals")
    sheet = "Key,Goals,Funding\np1,Design,Other\np2,Design,public\np3,Other,Public\n"
    address = client.post("/", files={"files": ("later.csv", sheet.encode())}).url
    form = {"upload": address.params["upload"], "scheme": "study", "layout": "rows"}
    client.post("/sheet", data=form | {"action": "check", "use:Funding": "values"})
    client.post("/sheet", data=form | {"action": "import", "add_rest": "on"})
    assert {a.subject for a in study.codings.get("p1")} == {"Design", "FundingOther"}
    assert study.insights.coded().having("Public") == {"p2", "p3"}


def test_a_class_that_left_the_scheme_is_moved_where_results_are_refused(study):
    study.codings.add([Annotation("p1", "FieldStudies")], "b")
    file = study.settings.ontology
    file.write_bytes(file.read_bytes().replace(b"dileo:FieldStudies", b"dileo:FieldWork"))
    client = owner(study)
    for page in ("/describe", "/agreement", "/adjudicate"):
        assert "FieldStudies is still in use" in client.get(page).text
    client.post("/scheme/rename", data={"class": "FieldStudies", "name": "field studies"})
    assert {each.subject for each in study.codings.get("p1", "b")} == {"FieldWork"}
