"""axe-core on every page that the route table has, with a study in mid-review."""

import os
import re
from html import unescape
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from starlette.routing import Route

from browsing import PHONE, overflow
from dileo.model.records import Annotation, Paper, Quote
from dileo.web import workbench

FAULTS = """async (options) =>
    (await axe.run({ resultTypes: ["violations"], ...options })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} (${nodes.length})`)"""


@pytest.fixture(scope="module")
def axe():
    if not (path := os.environ.get("DILEO_AXE")):
        pytest.skip("set DILEO_AXE to the axe.min.js of the npm package axe-core")
    return Path(path).read_text(encoding="utf-8")


def in_mid_review(demo):
    abstract = "A survey is a study of readers. We ran one with a questionnaire."
    demo.papers.add(*(Paper(id, "Asking readers", 2011, abstract) for id in ("new", "twin")))
    for name, chosen in (("a", "Design"), ("b", "Record")):
        coded = Annotation("new", chosen, group=name)
        demo.codings.add([Quote(coded, "We ran one", "a note")], name)
        demo.screening.decide("new", name, name == "a", "a reason")
    demo.glossary.add("survey", "Asking people.")
    demo.history.tag("draft")


def pages(served):
    """An address for each whole page: by route, and by each set of parameters that is linked."""
    routes = (route for route in workbench.routes if isinstance(route, Route))
    paths = [route.path for route in routes if "GET" in route.methods and "{" not in route.path]
    waiting, found, tried = [*paths, *(f"{path}?paper=new" for path in paths)], {}, set()
    cookies = {"dileo-name": "a"}
    with httpx.Client(base_url=served.url, cookies=cookies, timeout=120) as owner:
        owner.get(served.link)
        for address in waiting:
            parts = urlsplit(address)
            if (kind := (parts.path, frozenset(parse_qs(parts.query)))) in tried:
                continue
            tried.add(kind)
            answer = owner.get(address)
            assert answer.status_code < 500, address
            if "html" in answer.headers.get("content-type", "") and "<main id" in answer.text:
                links = re.findall('<a [^>]*href="(/[^"#]*)', answer.text)
                waiting += map(unescape, links)
                # Pages of one route that are built of the same elements need one look.
                shape = frozenset(re.findall(r'<\w+(?: class="[^"]*")?', answer.text))
                found.setdefault((answer.is_success and parts.path, shape), address)
    return sorted(found.values())


def test_no_page_has_a_serious_fault_or_is_wider_than_a_phone(demo, serve, open_page, axe):
    in_mid_review(demo)
    served = serve(demo.folder, "--coder", "b")
    page = open_page(served.link, refusals=[400, 404])
    page.goto("about:blank")  # an open page would object to the new name
    page.context.add_cookies([{"name": "dileo-name", "value": "a", "url": served.url}])
    addresses, laptop, faults = [*pages(served), "/nowhere"], page.viewport_size, {}
    assert {"/history", "/query", "/adjudicate?paper=new"} <= set(addresses)
    for address in addresses:
        page.set_viewport_size(laptop)
        page.goto(served.url + address)
        page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
        page.evaluate(f"() => {{ {axe} }}")
        found = set(page.evaluate(FAULTS))
        page.set_viewport_size(PHONE)
        # What a narrow window adds is parts that scroll.
        found.update(page.evaluate(FAULTS, {"runOnly": ["scrollable-region-focusable"]}))
        if found := found | ({"too wide"} if overflow(page) else set()):
            faults[address] = found
    assert not faults, "\n".join(f"{at} {each}" for at, found in faults.items() for each in found)
