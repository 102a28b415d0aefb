import csv
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import docx
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from dileo import Study
from dileo.report import latex, write_up
from dileo.report.figures import svg
from dileo.report.figures.charts import ticks
from dileo.report.figures.formats import rendered
from dileo.report.publishing.sections import sections
from dileo.report.publishing.studies import for_print


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def by_name(paths):
    return {path.name: path for path in map(Path, paths)}


@pytest.fixture(scope="module")
def written(_demo, dileo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    study = Study(shutil.copytree(_demo, folder / "demo"))
    paths = dileo("-C", study.folder, "report", "--write-up", folder, "--json")["files"]
    return study, by_name(paths)


@pytest.fixture(scope="module")
def hostile(awkward, tmp_path_factory):
    return by_name(write_up(*awkward, tmp_path_factory.mktemp("hostile")))


def compiled(files):
    """The text of results.tex, as pdfLaTeX and BibTeX set it."""
    if not shutil.which("pdflatex"):
        pytest.skip("install TeX Live (on Debian, texlive-latex-recommended and lmodern)")
    folder, build = files["results.tex"].parent, ["pdflatex", "-interaction=nonstopmode", "results"]
    for command in (build, ["bibtex", "results"], build):
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout[-3000:]
    return pdf_text(folder / "results.pdf")


def pdf_text(path):
    with pypdfium2.PdfDocument(path) as pages:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in pages).split())


@pytest.mark.slow
def test_the_latex_compiles(written):
    text = compiled(written[1])
    assert all(words in text for words in ("Included studies", "References", "Figure 5:"))


@pytest.mark.slow
def test_the_latex_compiles_whatever_its_text(hostile):
    assert "\\input{a}" in compiled(hostile)


def test_a_figure_is_the_same_in_each_format(written):
    study, files = written
    goals = study.describe().axis("Goals")
    drawn = ElementTree.parse(files["facet-Goals.svg"])
    texts = [node.text for node in drawn.iterfind(".//{*}text")]
    assert f"{len(goals.counts[0])} ({goals.counts[0].share:.0%})" in texts
    assert all(text in pdf_text(files["facet-Goals.pdf"]) for text in texts)
    with Image.open(files["facet-Goals.png"]) as image:
        assert image.width / image.info["dpi"][0] * 25.4 == pytest.approx(90, abs=0.2)
        assert image.convert("L").getextrema()[0] < 80
    figures = {name[:-4] for name in files if name.endswith(".svg")}
    assert all(f"{name}.{kind}" in files for name in figures for kind in ("pdf", "png"))


def test_a_figure_names_the_characters_that_its_font_lacks():
    figure = svg.drawing(200, 20, "", [svg.text(0, 12, "Łukasz Жук α ≥ 図")])
    assert rendered(figure).lacking == {"図"}


def test_the_word_file_has_the_tables_and_the_methods_cover_the_review(written):
    study, files = written
    paper = docx.Document(files["results.docx"])
    repeated = paper.element.xpath("w:body/w:tbl/w:tr[1]/w:trPr/w:tblHeader")
    assert len(repeated) == len(paper.tables) > 1
    tables = {table.cell(0, 0).text: table for table in paper.tables}
    assert (
        len(tables["Study"].rows)
        == 1 + 135
        == 1 + files["references.bib"].read_text("utf-8").count("\n@") + 1
    )
    assert [cell.text for cell in tables["Goals"].rows[1].cells][:3] == [
        *(rows(files["facet-Goals.csv"])[0][name] for name in ("Goals", "Papers", "Of"))
    ]
    assert len(paper.inline_shapes) > 6
    kappa = study.screening.agreement().cohen_kappa.value
    assert float(rows(files["agreement.csv"])[0]["Cohen's κ"]) == kappa
    methods = files["methods.txt"].read_text("utf-8")
    for fact in (
        "108 of 243 records",
        f"κ = {kappa:.2f}",
        "coded at least twice",
        "no adjudication is recorded",
    ):
        assert fact in methods


def test_the_write_up_holds_the_runs_own_numbers(written):
    study, files = written
    run = study.runs.get()
    features = [(f.fi, f.inside, f.outside) for pattern in run.patterns for f in pattern.features]
    table = rows(files["features.csv"])
    assert [(float(r["FI"]), int(r["Inside"]), int(r["Outside"])) for r in table] == features
    assert len(rows(files["members.csv"])) == 135
    assert f"& {features[0][0]:.2f} & {features[0][1]} &" in files["features.tex"].read_text(
        "utf-8"
    )
    assert {
        "fit.svg",
        "odds-ratios.svg",
        "selection.svg",
        "pattern-1.svg",
        "gaps-Activity-Means.svg",
    } <= files.keys()
    methods = files["methods.txt"].read_text("utf-8")
    for fact in ("model-labelled", "135 papers", "108 papers that screening", "seed 0"):
        assert fact in methods


@pytest.mark.slow
def test_users_text_stays_text_in_every_format(hostile):
    files = hostile
    cells = (c.text for t in docx.Document(files["results.docx"]).tables for c in t.rows[1].cells)
    assert any("</script><img" in text for text in cells)
    for path in files.values():
        if path.suffix == ".svg":
            tags = {node.tag.rpartition("}")[2] for node in ElementTree.parse(path).iter()}
            assert tags <= {
                "svg",
                "title",
                "g",
                "text",
                "rect",
                "line",
                "path",
                "polyline",
                "circle",
            }
    assert not rows(files["features.csv"])[0]["Feature"].startswith("=")
    assert r"50\% \& \$x\_1\$ \textbackslash{}input\{a\}" in files["features.tex"].read_text(
        "utf-8"
    )


def exhibits(study, run):
    return [e for section in sections(study, study.describe(), run, ()) for e in section.exhibits]


def test_noise_gets_no_table_or_figure_of_patterns(noise):
    names = {exhibit.name for exhibit in exhibits(noise, noise.runs.mine())}
    assert "facet-Goals" in names
    assert not {name for name in names if name.startswith(("pattern", "features", "paths"))}


@given(st.text())
def test_escaped_text_cannot_end_a_latex_cell_or_row(text):
    plain = latex.escape(text)
    for command in (r"\&", r"\%", r"\{", r"\}"):
        plain = plain.replace(command, "")
    assert not {"&", "%", "\n"} & set(plain)
    assert plain.count("{") == plain.count("}")


@given(st.text(), st.integers(40, 300))
def test_any_label_fits_its_box_in_well_formed_svg(label, width):
    lines = svg.wrap(label, width)
    assert all(svg.text_width(line) <= width + 1e-6 for line in lines)
    drawing = svg.drawing(width, 50, label, [svg.text(0, 0, line) for line in lines])
    assert len(ElementTree.fromstring(drawing)) == 1 + len(lines) <= 4


@given(st.floats(1e-6, 1e9))
def test_an_axis_covers_its_values_with_a_few_ticks(high):
    found = ticks(high)
    assert found[0] == 0 and found[-1] >= high * (1 - 1e-6) and 2 <= len(found) <= 6


def test_symbols_become_commands_and_greek_words_stay_words():
    assert latex.escape("β-test, Λ ≥ 5") == r"$\beta$-test, $\Lambda$ $\geq$ 5"
    assert latex.escape("αξιολόγηση") == "αξιολόγηση"
    assert latex.escape("cafe\u0301") == "café"


def test_a_figure_spells_out_its_features(demo):
    for name, content, _ in exhibits(demo, demo.runs.mine(features="links")):
        if name.startswith("pattern-"):
            assert "…" not in content.svg, name


def test_a_bare_sheets_results_claim_no_search_and_summarise_its_numbers(tmp_path):
    lines = (f"p{n},{'ab'[n % 2]},{'Al Bo'.split()[n % 2]},{n * 7},{n + 9}\n" for n in range(21))
    (tmp_path / "s.csv").write_text("id,Method,Assigned to,Size,cov_ID\n" + "".join(lines), "utf-8")
    study, *_ = Study.from_sheet(tmp_path / "s.csv", tmp_path / "study")
    parts = {part.title: part for part in sections(study, study.describe(), None, ())}
    exhibits = {each.name: each for part in parts.values() for each in part.exhibits}
    assert not exhibits["selection"].printed
    assert not exhibits["field-Assigned_to"].printed
    assert for_print(study.study_table()).rows[0][1] == "Method: a. Size: 0"
    assert parts["Size"].paragraphs == [
        "Size, in 21 papers: median 70 (quartiles 35 and 105, range 0 to 140) of 21 values."
    ]
    assert exhibits["field-Size"].content.rows[0][:2] == ("0 to 19", 3)
