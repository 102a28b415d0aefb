from playwright.sync_api import expect

from dileo import Annotation, NoAnswer, Paper, Quote, Study, Value

MARKUP = "<img src=x onerror=alert(1)> =1+1"


def test_values_and_quotes_are_adjudicated_and_survive_a_save(tmp_path, write, serve, open_page):
    scheme = (
        "class,parent,type\nMethod,,\nSurvey,Method,\nDiary,Method,\nsize,Method,count\naim,,text\n"
    )
    study = Study.create(tmp_path / "study", write("scheme.csv", scheme))
    study.papers.add(Paper("p1", "Maps", abstract="We asked 120 people, of whom 21 kept a diary."))
    survey, size = Annotation("p1", "Survey"), Value("p1", "Survey", "size", 120)
    study.codings.add(
        [Quote(size, "We asked 120 people", page=3), Value("p1", None, "aim", MARKUP)], "a"
    )
    study.codings.add([size._replace(value=21), NoAnswer("p1", "aim", "not reported")], "b")
    study.codings.add([Quote(Annotation("p1", "Diary"), "kept a diary", MARKUP)], "b")
    served = serve(study.folder)
    page = open_page(served.link)
    page.goto(f"{served.url}/adjudicate?paper=p1")
    expect(page.locator("tr", has_text="Diary")).to_contain_text(f"b kept a diary {MARKUP}")
    page.get_by_label("Keep Survey, size: 120").check()
    page.get_by_label(f"Keep aim: {MARKUP}").check()
    page.get_by_role("button", name="Settle and next").click()
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    kept = {survey, size, Value("p1", None, "aim", MARKUP)}
    assert study.codings.statements(["p1"]) == {"p1": kept}

    page.goto(f"{served.url}/agreement")
    expect(page.get_by_role("heading", name="By field")).to_be_visible()
    page.goto(f"{served.url}/annotate?paper=p1")
    page.locator("input[name=class][value=Diary]").check(force=True)
    page.get_by_role("button", name="Save").first.click()
    expect(page.get_by_text("Saved")).to_be_visible()
    assert study.codings.statements(["p1"]) == {"p1": {*kept, Annotation("p1", "Diary")}}
    assert study.codings.quotes() == [Quote(size, "We asked 120 people", page=3, by="a")]
