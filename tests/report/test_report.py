from playwright.sync_api import expect

from browsing import PHONE, overflow
from dileo.model.records import Annotation
from dileo.report import narrative, summary, write_report
from dileo.report.methods import methods_paragraph


def report_of(study, run, folder):
    write_report(study, run, folder / "report.html")
    return (folder / "report.html").as_uri()


def test_the_demo_report_shows_the_run_offline(demo, dileo, open_page):
    run = demo.runs.get()
    dileo("-C", demo.folder, "report")
    page = open_page((demo.folder / "report.html").as_uri())

    expect(page.locator("main header").first).to_contain_text("model-labelled")
    expect(page.locator(".verdict")).to_contain_text("fall into distinct types")
    expect(page.locator(".pattern")).to_have_count(len(run.patterns))
    pattern, card = run.patterns[0], page.locator("#pattern-1")
    feature, path = pattern.features[0], pattern.paths[0]
    numbers = [f"{feature.fi:.2f}", feature.inside, feature.outside, f"{feature.stability:.2f}"]
    expect(card.locator("tbody tr").first.locator("td")).to_have_text(list(map(str, numbers)))
    expect(card.locator(".paths svg").first).to_contain_text(f"{path.support} of ")
    behind = card.locator("tbody a").first, card.locator(".paths a").first
    for number, count in zip(behind, (feature.inside, path.support), strict=True):
        number.click()
        expect(page.locator("dialog li")).to_have_count(count)
        page.keyboard.press("Escape")
    links = card.locator(".papers a").evaluate_all("links => links.map(link => link.href)")
    assert links == [f"https://doi.org/{paper}" for paper in pattern.papers]
    expect(page.locator("#method figure svg")).to_have_count(1)
    page.locator("#associations tbody a").first.click()
    expect(page.locator("dialog li")).to_have_count(run.associations[0].both)
    page.get_by_role("button", name="Close").click()
    for words in ("screened (n = 243)", "excluded (n = 108)", "in review (n = 135)"):
        expect(page.locator("#selection")).to_contain_text(words)
    page.locator("#selection a", has_text="Records excluded").press("Enter")
    expect(page.locator("dialog li")).to_have_count(108)
    page.keyboard.press("Escape")

    page.set_viewport_size(PHONE)
    assert overflow(page) == 0


def test_the_report_opens_with_the_map_and_each_number_lists_its_papers(demo, open_page, tmp_path):
    page = open_page(report_of(demo, demo.runs.get(), tmp_path))
    order = page.locator("main > section").evaluate_all("all => all.map(section => section.id)")
    assert order[:4] == ["map", "trends", "patterns", "gaps"]
    design = sorted(
        id for id, found in demo.codings.all().items() if Annotation(id, "Design") in found
    )
    page.locator(".distribution svg a", has_text="Design").press("Enter")
    expect(page.locator("dialog h2")).to_have_text(f"Goals: Design ({len(design)} papers)")
    links = page.locator("dialog a").evaluate_all("links => links.map(link => link.href)")
    assert sorted(links) == [f"https://doi.org/{paper}" for paper in design]
    page.get_by_role("button", name="Close").click()
    dot = page.locator("#trends svg a").first
    dot.press("Enter")
    expect(page.locator("dialog li")).to_have_count(int(dot.text_content().split()[1]))
    page.keyboard.press("Escape")
    bubble = page.locator(".cross a").first
    bubble.click()
    expect(page.locator("dialog li")).to_have_count(int(bubble.text_content()))


def test_any_scheme_fits_a_phone_and_its_text_stays_text(awkward, open_page, tmp_path):
    page = open_page(report_of(*awkward, tmp_path), PHONE)
    page.locator(".cross a").first.click()
    expect(page.locator("dialog li").first).to_contain_text("</script><img")
    expect(page.locator("img, [href^=javascript], #trends")).to_have_count(0)
    expect(page.locator(".paths svg").first).to_contain_text("coded with")
    expect(page.locator(".figures div", has_text="to mine").locator("dd")).to_have_text("1")
    assert overflow(page) == 0


def test_noise_shows_no_pattern_but_the_published_table_stays(noise, open_page, tmp_path):
    for method, tables in (("stable", 0), ("paper", 1)):
        run = noise.runs.mine(method=method)
        text = summary(noise, run)
        assert text.startswith("No patterns: the data is no better than chance")
        assert "Pattern 1" not in text
        assert text.count("no row of it is a finding") == tables
        page = open_page(report_of(noise, run, tmp_path))
        expect(page.locator(".verdict h2")).to_contain_text("No patterns")
        expect(page.locator(".pattern")).to_have_count(0)
        expect(page.get_by_text("no row of it is a finding")).to_have_count(tables)
        expect(page.get_by_text("The choice of K")).to_have_count(tables)
        assert ("FI-measure" in page.inner_text("main")) == ("FI-measure" in text) == bool(tables)
        assert ("We tried binary and tf-idf" in page.inner_text("main")) == (method == "paper")


def test_a_stale_run_says_so_even_after_its_papers_are_gone(demo, tmp_path):
    demo.papers.remove(demo.runs.get().patterns[0].papers[0])
    demo.codings.add([Annotation("new", "Design")])
    run = demo.runs.get()
    write_report(demo, run, tmp_path / "report.html")
    assert "This run is stale" in summary(demo, run)
    assert "This run is stale" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_links_read_as_words(demo):
    text = summary(demo, demo.runs.mine(features="links"))
    assert "No two links" not in text
    assert "“Performance measurement is aiming at Documentation”" in " ".join(text.split())


def test_a_study_without_a_run_is_told_to_mine(dileo, tmp_path):
    dileo("init", tmp_path)
    assert "dileo mine" in dileo("-C", tmp_path, "report", code=2).stderr


def test_a_coded_study_without_a_run_gets_its_map(demo, dileo):
    demo.runs.delete(demo.runs.get().id)
    assert "dileo mine" in dileo("-C", demo.folder, "report").stderr
    text = (demo.folder / "report.html").read_text("utf-8")
    assert 'id="map"' in text and 'id="patterns"' not in text


def test_a_share_never_rounds_to_all_or_none():
    shares = (0, 1 / 300, 0.5, 299 / 300, 1)
    assert list(map(narrative.percent, shares)) == ["0%", "<1%", "50%", ">99%", "100%"]


def test_the_methods_say_that_rare_links_were_left_out(demo):
    text = methods_paragraph(demo.runs.mine(features="links", min_papers=5))
    assert "Links in fewer than 5 papers were left out." in text


def test_a_report_is_not_written_over_another_kind_of_file(demo, dileo):
    before = demo.settings.ontology.read_bytes()
    assert ".html" in dileo("-C", demo.folder, "report", demo.settings.ontology, code=2).stderr
    assert demo.settings.ontology.read_bytes() == before
