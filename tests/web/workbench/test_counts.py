"""Every count of papers is a link to exactly those papers."""

import io
import json
import re
import zipfile
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import pytest
from lxml import html
from starlette.testclient import TestClient

import pattern_data
from dileo.model.records import Annotation, Paper
from dileo.report import report_html
from dileo.study import Study
from dileo.web.app import create_app

BARE_COUNT = re.compile(r"(?<![\d.,])[1-9][\d,]* (\w+ )?(papers?|studies)\b")
NO_COUNT = "//a[@data-count] | //svg/title | //script | //option | //footer | //*[@hidden]"
PROSE = "//*[contains(@class, 'quotable')]"  # a methods paragraph, to be copied
# A change's summary counts papers as they were. Its page links to those that it touched.
PAST = "//a[starts-with(@href, '/history/change')] | //h2[@class='summary']"
NO_PAGES = ("/sparql", "/store", "/revision", "/report/", "/describe/", "/static", "/design")
KINDS = (("Design", "Record", "SurveyStudies"), ("Documentation", "Measure", "LaboratoryStudies"))


def visitor(study, coder=None):
    """Each is served by a server that has just started."""
    token = study.team.invite(coder) if coder else study.team.owner_token()
    headers = {"Authorization": f"Bearer {token}"}
    return TestClient(create_app(Study(study.folder)), "http://127.0.0.1", headers=headers)


def listed(client, address):
    """The papers on all pages of a list, whose total must say the same."""
    page = html.fromstring(client.get(address).text)
    ids = [a.get("href").partition("=")[2] for a in page.xpath("//*[@id='papers']//li/a")]
    total = int(page.get_element_by_id("total").get("data-total"))
    while more := page.xpath("//a[@rel='next']/@href"):
        page = html.fromstring(client.get(more[0]).text)
        ids += [a.get("href").partition("=")[2] for a in page.xpath("//*[@id='papers']//li/a")]
    assert len(set(ids)) == len(ids) == total
    return set(map(unquote, ids))


def counts_on(page):
    """Each count's link and number, once it is certain that the page shows that number."""
    for link in page.xpath("//a[@data-count]"):
        count, text = int(link.get("data-count")), " ".join(link.itertext())
        assert str(count) in re.findall(r"\d+", text.replace(",", "")), html.tostring(link)
        yield link, count


def bare_counts(page):
    """Counts of papers that are no link: in words, alone in a cell, or in a column headed so."""
    for element in page.xpath(f"{NO_COUNT} | {PROSE} | {PAST} | //*[@id='total']"):
        element.drop_tree()
    found = [m[0] for text in page.body.itertext() for m in BARE_COUNT.finditer(text)]
    cells = (cell.text_content().strip() for cell in page.xpath("//td[@class='number']"))
    found += (cell for cell in cells if re.fullmatch(r"[1-9][\d,]*", cell))
    for heading in page.xpath(
        "//thead//th[starts-with(., 'Papers') or starts-with(., 'All papers')]"
    ):
        place = sum(int(cell.get("colspan", 1)) for cell in heading.itersiblings(preceding=True))
        cells = heading.xpath(f"ancestor::table[1]/tbody/tr/*[{place + 1}]")
        found += (c.text_content() for c in cells if re.search("[1-9]", c.text_content()))
    return found


def crawl(client, starts):
    """Follow every count on every page that is reached, and return how many each page had."""
    waiting, kinds, followed, counting, bare = list(starts), set(), {}, {}, {}
    while waiting:
        address = urlsplit(waiting.pop(0))
        kind = address.path, *sorted(dict(parse_qsl(address.query)))
        if kind in kinds or address.path.startswith(NO_PAGES):
            continue
        kinds.add(kind)
        answer = client.get(address.geturl())
        assert answer.status_code < 500, address
        if answer.status_code != 200 or "text/html" not in answer.headers["content-type"]:
            continue
        page = html.fromstring(answer.text)
        counting.setdefault(address.path, 0)
        for link, count in counts_on(page):
            if (target := link.get("href")) not in followed:
                followed[target] = len(listed(client, target))
            assert followed[target] == count, (address, link.text_content())
            counting[address.path] += 1
        waiting += page.xpath("//main//a[starts-with(@href, '/')][not(@data-count)]/@href")
        bare[address.geturl()] = bare_counts(page)
    assert {address: found for address, found in bare.items() if found} == {}
    return counting


@pytest.fixture
def review(tmp_path):
    """With duplicates, ties, two coders, links, groups, undated papers, a file, a sample, a run."""
    study = Study.create(tmp_path / "review")
    titles = (f"On {n * 7919:x} and {n * 104729:x}" for n in range(48))
    study.papers.add(
        *(Paper(f"p{n}", t, 2010 + n // 16 if n % 11 else None) for n, t in enumerate(titles))
    )
    twin = {"title": "How readers search a library", "year": 2011, "authors": ("Lee, A",)}
    study.papers.add(*(Paper(f"twin{n}", **twin) for n in range(3)))
    study.papers.duplicates.merge("twin0", "twin1")
    sheet = [
        f"p{n},{'exclude' if n > 43 else 'include'},{'exclude' if n > 41 else 'include'}"
        for n in range(48)
    ]
    (tmp_path / "screening.csv").write_text("\n".join(["paper,a,b", *sheet]), encoding="utf-8")
    study.import_files(tmp_path / "screening.csv")
    codes = [Annotation(f"p{n}", name) for n in (*range(28), 47) for name in KINDS[n % 2]]
    codes += (Annotation(f"p{n}", "Record", "hasPerformed", "SurveyStudies") for n in (0, 2, 4))
    codes += [Annotation("p1", "Record", group="1"), Annotation("p1", "FieldStudies", group="2")]
    study.codings.add(codes)
    for coder, kind in zip("ab", KINDS, strict=True):
        study.codings.add([Annotation(f"p{n}", kind[n % 2]) for n in (0, 1, 30)], coder)
    study.codings.add([Annotation("p31", "Design")], "a")
    (tmp_path / "p0.md").write_text("A library is a collection of books.", encoding="utf-8")
    study.documents.attach([tmp_path / "p0.md"], paper="p0", lang="en")
    study.estimates.draw(10)
    study.runs.mine()
    return study


@pytest.mark.slow
@pytest.mark.parametrize("coder", [None, "a"])
def test_every_count_on_every_page_leads_to_that_many_papers(review, coder):
    client = visitor(review, coder)
    routes = [route.path for route in client.app.routes if "GET" in getattr(route, "methods", ())]
    forms = [
        "/plan?class=Design",
        "/gaps?rows=Activity&columns=Means",
        "/estimates?assume_random=1",
        "/describe?rows=Activity&columns=Means",
        "/why?paper=p0",
        "/scheme/queue?class=Design",
    ]
    client.cookies.set("dileo-name", "a")
    counting = crawl(client, [*routes, *forms])
    results = {"/describe", "/patterns", "/gaps", "/trends", "/plan", "/estimates", "/duplicates"}
    results |= {"/scheme", "/scheme/queue", "/documents", "/agreement", "/adjudicate", "/team"}
    assert [path for path in {"/"} | (set() if coder else results) if not counting[path]] == []
    if not coder:
        pages = {path for path in routes if not path.startswith(NO_PAGES)}
        parts = {"/annotate/suggestions", "/adjudicate/changed", "/scheme/tree", "/documents/file"}
        assert pages - counting.keys() == parts


def test_the_counts_of_an_upload_lead_to_its_papers(study):
    client, sheet = visitor(study), "paper,class\np1,Design\np2,Record\np9,Design\n"
    page = html.fromstring(client.post("/", files={"files": ("s.csv", sheet)}).text)
    found = [
        listed(client, a.get("href")) for a in page.xpath("//*[@id='imported']//a[@data-count]")
    ]
    assert found[:3] == [{"p1", "p2", "p9"}, {"p9"}, {"p1", "p2"}]
    assert "Goals in 1 paper" in page.text_content()
    assert {"p2"} in found
    assert bare_counts(page) == []


def with_answers(folder, cells):
    """A study whose facets have one class each, and so no rule among them."""
    columns = range(cells.shape[1])
    scheme = "".join(f"F{n},\nC{n},F{n}\n" for n in columns)
    (folder / "scheme.csv").write_text(f"class,parent\n{scheme}", encoding="utf-8")
    study = Study.create(folder / "study", folder / "scheme.csv")
    study.codings.add(Annotation(f"p{row}", f"C{column}") for row, column in np.argwhere(cells))
    return study


@pytest.mark.slow
@pytest.mark.parametrize(
    ("structure", "make"),
    [
        ("none", pattern_data.independent),
        ("associations", lambda random: pattern_data.copied_coin(random)[0]),
        ("gradient", lambda random: pattern_data.gradient(random)[0]),
        ("practices", lambda random: pattern_data.practices(random, 200, 24, 3)[0]),
    ],
)
def test_the_counts_of_each_kind_of_finding_lead_to_papers(tmp_path, structure, make):
    study = with_answers(tmp_path, make(np.random.default_rng(1)))
    assert study.runs.mine().structure == structure
    client = visitor(study)
    page = html.fromstring(client.get("/patterns").text)
    for address, count in {link.get("href"): count for link, count in counts_on(page)}.items():
        assert f'data-total="{count}"' in client.get(address).text
    assert bare_counts(page) == []


def test_every_count_in_the_report_lists_that_many_papers(demo):
    page = html.fromstring(report_html(demo, demo.runs.get()))
    lists = json.loads(page.get_element_by_id("paper-lists").text)["lists"]
    for link, count in counts_on(page):
        assert len(lists[int(link.get("data-list"))][2]) == count
    for summary in page.xpath("//details[ul[@class='papers']]/summary"):
        assert summary.text.startswith(f"{len(summary.getnext())} paper")
        summary.drop_tree()
    assert bare_counts(page) == []
    assert len(lists) > 300


def test_a_count_outlasts_a_restart_and_filters_stay_within_it(demo):
    page = html.fromstring(visitor(demo).get("/describe").text)
    design = set(demo.insights.coded().having("Design"))
    address, client = page.xpath("//tr[th='Design']//a/@href")[0], visitor(demo)
    assert listed(client, address) == design

    matching = design.intersection(demo.search.ids("questionnaire"))
    assert 0 < len(matching) < len(design)
    assert listed(client, f"{address}&q=questionnaire") == matching
    assert (
        f"{len(matching)} of {len(design)} papers" in client.get(f"{address}&q=questionnaire").text
    )
    assert listed(client, f"{address}&screening=excluded") == set()
    assert len(listed(client, "/papers?screening=excluded")) == demo.screening.flow().excluded
    assert visitor(demo, "b").get(address).status_code == 400

    demo.papers.remove(min(design))
    assert "Removed or merged since the count was made: 1" in client.get(address).text


@pytest.mark.slow
def test_every_download_is_a_file_and_the_backup_restores(review, tmp_path):
    client = visitor(review)
    addresses = html.fromstring(client.get("/report").text).xpath("//main//li//a/@href")
    addresses += [
        f"/report/download?file={name}&run=none" for name in ("report.html", "write-up.zip")
    ]
    files = {}
    for answer in map(client.get, [*addresses, "/describe/cross?rows=Goals&columns=year"]):
        assert answer.status_code == 200, answer.url
        files[answer.headers["content-disposition"].split('"')[1]] = answer.content
    assert (files["included.ris"].count(b"TY  -"), files["papers.ris"].count(b"TY  -")) == (42, 50)
    assert "results.docx" in zipfile.ZipFile(io.BytesIO(files["write-up.zip"])).namelist()
    assert files["cross-table.csv"].startswith(b"Goals,2010,2011")
    assert client.get("/report/export?file=../study.nq").status_code == 400

    restored = Study.create(tmp_path / "restored")
    visitor(restored).post("/", files={"files": ("study.nq", files["study.nq"])})
    assert set(restored.codings) == set(review.codings)
