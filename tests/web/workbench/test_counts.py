"""Every count of papers is a link to exactly those papers."""

from re import findall
from urllib.parse import unquote

import httpx
from lxml import html


def visitor(served):
    client = httpx.Client(base_url=served.url, follow_redirects=True, timeout=120)
    client.get(served.link)
    return client


def total(client, address):
    return int(
        html.fromstring(client.get(address).text).get_element_by_id("total").get("data-total")
    )


def test_a_count_outlasts_a_restart_and_filters_stay_within_it(demo, serve):
    page = html.fromstring(visitor(serve(demo.folder)).get("/describe").text)
    design = demo.insights.coded().having("Design")
    (row,) = page.xpath("//tr[th='Design']//a[@data-count]")
    address = row.get("href")
    client = visitor(serve(demo.folder))
    assert total(client, address) == int(row.text) == len(design)

    matching = design.intersection(demo.search.ids("questionnaire"))
    assert 0 < len(matching) < len(design)
    found = client.get(f"{address}&q=questionnaire").text
    assert set(map(unquote, findall(r'\?paper=([^"]+)"', found))) == matching
    assert f"{len(matching)} of {len(design)} papers" in found
    assert total(client, f"{address}&screening=excluded") == 0
    assert total(client, "/papers?screening=excluded") == demo.screening.flow().excluded

    demo.papers.remove(min(design))
    assert "Removed or merged since the count was made: 1" in client.get(address).text
    assert "choose the count again" in client.get("/papers?list=unknown").text
