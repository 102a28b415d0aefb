"""Adding, correcting and removing papers, and deciding on duplicates."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from dileo.model.records import Annotation, Paper


def test_a_paper_is_added_corrected_and_removed(study, serve, open_page):
    page = open_page(serve(study.folder).link, refusals=[400, 409])
    page.get_by_role("link", name="Papers", exact=True).click()
    page.get_by_role("link", name="Add a paper").click()
    typed = {"Title": "Reading on screens", "Authors": "Lee, A; Kim, B", "Year": "20I1"}
    for label, text in (typed | {"DOI": "https://doi.org/10.1/x", "Venue": "JCDL"}).items():
        page.get_by_label(label).fill(text)
    page.get_by_role("button", name="Add the paper").click()
    expect(page.get_by_role("alert")).to_contain_text("is not a year")
    page.get_by_label("Year").fill("2011")
    page.get_by_role("button", name="Add the paper").click()
    expect(page.locator("h1")).to_have_text("Reading on screens")
    added = study.papers.get("10.1/x")
    assert (added.authors, added.year) == (("Lee, A", "Kim, B"), 2011)

    page.get_by_role("link", name="Edit or remove").click()
    page.get_by_label("Venue").fill("")
    page.get_by_label("Title").fill("Reading on paper")
    study.papers.correct(added.id, year=2012, title="Reading")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed “Title” to “Reading”")
    page.reload()
    expect(page.get_by_label("Title")).to_have_value("Reading on paper")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("Reading on paper")
    assert study.papers.get(added.id) == replace(
        added, title="Reading on paper", year=2012, venue=None
    )

    page.get_by_role("link", name="Edit or remove").click()
    page.get_by_text("Remove this paper").click()
    page.get_by_role("button", name="Remove it").click()
    expect(page.locator("#total")).to_have_text("3 papers")


def test_duplicates_are_merged_linked_and_kept_apart(study, serve, open_page):
    titles = {
        "a": "Annotation practices of graduate students in the humanities",
        "b": "Evaluating faceted browsing in a museum collection",
        "c": "Metadata quality across aggregated cultural repositories",
    }
    for id, title in titles.items():
        first = Paper(f"{id}1", title, 2010, authors=("Lee, A",), venue="JCDL", pages="1-9")
        study.papers.add(first, replace(first, id=f"{id}2", abstract="An abstract."))
    study.codings.add([Annotation("a1", "Design")])
    served = serve(study.folder)
    page = open_page(served.link)
    page.get_by_role("link", name="Duplicates", exact=True).first.click()
    for left, (id, button) in enumerate({"a": "Merge", "b": "Link", "c": "Keep"}.items()):
        expect(page.locator(".pair")).to_have_count(3 - left)
        pair = page.locator(".pair", has_text=titles[id])
        pair.get_by_role("button", name=button).last.click()
    expect(page.get_by_text("No two papers look alike")).to_be_visible()
    assert study.papers.existing(["a1", "a2", "c1", "c2"]) == {"a2", "c1", "c2"}
    assert study.papers.duplicates.linked() == [["b2", "b1"]]

    page.goto(f"{served.url}/paper?paper=a1")
    expect(page.locator("#paper")).to_contain_text("Design")
    page.get_by_text("Compare with a possible duplicate").click()
    page.get_by_label("The other’s title").fill("p1")
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("button", name="Merge, keeping").first.click()
    expect(page.get_by_text("Merged.")).to_be_visible()
    assert study.papers.get("p1").id == "a2"


def test_papers_are_found_by_meaning_once_that_is_on(study, serve, open_page):
    pytest.importorskip("sentence_transformers", reason="install the extra `embeddings`")
    study.papers.add(
        Paper("pl", "Wyszukiwanie muzyki", 2010, "System znajduje piosenkę po zanuconej melodii."),
        Paper("de", "Lieder finden", 2011, "Man summt eine Melodie, und bekommt das Lied."),
    )
    page = open_page(serve(study.folder, "--coder", "ann").coders["ann"])
    page.get_by_role("link", name="Papers", exact=True).click()
    expect(page.get_by_role("searchbox")).to_be_visible()
    expect(page.get_by_label("By meaning")).to_have_count(0)
    study.embeddings.enable()
    page.reload()
    page.get_by_role("searchbox").fill("music retrieval")
    page.get_by_label("By meaning").check()
    page.get_by_role("button", name="Search").click()
    first = page.locator(".listing > li > a").first
    expect(first).to_have_text("Wyszukiwanie muzyki")
    first.click()
    page.get_by_role("link", name="More like this").click()
    expect(page.locator("#total")).to_contain_text("nearest in meaning to Wyszukiwanie muzyki")
    expect(first).to_have_text("Lieder finden")

    study.papers.add(Paper("untitled", keywords=("query by humming", "melodies")))
    page.goto(page.url.partition("/papers")[0] + "/paper?paper=untitled")
    page.get_by_role("link", name="More like this").click()
    expect(first).to_have_text(re.compile("Lieder finden|Wyszukiwanie muzyki"))
