"""Links: how long they last, where their secrets are, and who needs one."""

import re
import shutil
import subprocess

import httpx
import pytest
from lxml import html
from starlette.testclient import TestClient

from dileo.model.errors import DileoError
from dileo.model.records import Paper
from dileo.study import Study
from dileo.web.app import create_app


@pytest.fixture
def study(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(Paper("p1", "A title"))
    return study


def visitor(study, link=None):
    client = TestClient(create_app(Study(study.folder)), "http://127.0.0.1")
    if link:
        client.get(link)
    return client


def test_a_link_is_made_and_revoked_in_the_browser(study):
    owner = visitor(study, f"/?token={study.team.owner_token()}")
    shown = visitor(study).get("/team")
    assert (shown.status_code, study.team.owner_token() in shown.text) == (200, False)
    page = owner.post("/team/invite", data={"name": " Åsa  Lee"}).text
    link = re.search(r"http://127.0.0.1/\?token=\w+", page)[0]
    assert study.team.invite("åsa lee") in link
    coder = visitor(study, link)
    assert "Åsa Lee" in coder.get("/papers").text
    owner.post("/team/revoke", data={"name": "Åsa Lee"})
    assert {each.get("/papers").status_code for each in (coder, visitor(study))} == {401}
    assert study.team.invite("Åsa Lee") not in link
    old = study.team.owner_token()
    assert owner.post("/team/renew").status_code == 200
    assert visitor(study).get(f"/?token={old}").status_code == 401


def test_an_older_tab_stores_nothing_under_the_link_opened_after_it(study):
    browser = visitor(study, f"/?token={study.team.invite('a')}")
    (form,) = html.fromstring(browser.get("/screen").text).xpath("//form[@id='decide']")
    browser.get(f"/?token={study.team.invite('b')}")
    sent = dict(form.form_values(), decision="include")
    assert (browser.post("/screen", data=sent).status_code, list(study.screening)) == (409, [])
    browser.get(f"/?token={study.team.invite('a')}")
    browser.post("/screen", data=sent)
    assert study.screening.raters() == ["a"]


@pytest.mark.parametrize("name", ["", " ", "Consensus", "final", "x (model-labelled)", "x" * 81])
def test_no_link_bears_a_name_that_overrules_or_misleads(study, name):
    with pytest.raises(DileoError):
        study.team.invite(name)


def test_no_secret_is_in_the_folder_an_export_or_git(study, tmp_path):
    revision = study.revision()
    secrets = study.team.invite("a"), study.team.renew_owner_token()
    assert study.revision() == revision
    study.export(tmp_path / "all.nq")
    study.publish(tmp_path / "published")
    held = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(secret.encode() in held for secret in secrets)
    subprocess.run(["git", "init", "-q"], cwd=study.folder, check=True)
    added = subprocess.check_output(["git", "add", "-nA"], cwd=study.folder, text=True)
    assert "study.toml" in added
    assert ".access" not in added


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "X-Real-IP", "Via"])
def test_a_request_through_a_proxy_is_not_loopback(study, header):
    client, headers = visitor(study), {header: "127.0.0.1"}
    assert client.get("/papers").status_code == 200
    assert client.get("/papers", headers=headers).status_code == 401
    headers |= {"Host": "review.example", "Authorization": f"Bearer {study.team.owner_token()}"}
    assert client.get("/papers", headers=headers).status_code == 200


def test_links_outlast_a_restart_and_the_cache(study, serve):
    first = serve(study.folder, "--coder", "a")
    shutil.rmtree(study.workspace.local)
    again = serve(study.folder)
    token = first.coders["a"].rpartition("=")[2]
    assert (again.token, again.coders) == (first.token, {"a": f"{again.url}/?token={token}"})
    assert httpx.get(f"{again.url}/papers", timeout=60).status_code == 401
    assert httpx.get(f"{again.url}/papers", auth=("", token), timeout=60).status_code == 200
