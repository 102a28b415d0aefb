import csv
from pathlib import Path
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from dileo.report import latex, write_up
from dileo.report.figures import svg
from dileo.report.figures.charts import ticks


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_write_up_holds_the_runs_own_numbers(demo, dileo, tmp_path):
    run = demo.runs.get()
    written = dileo("-C", demo.folder, "report", "--write-up", tmp_path / "out", "--json")["files"]
    files = {path.name: path for path in map(Path, written)}

    features = [(f.fi, f.inside, f.outside) for pattern in run.patterns for f in pattern.features]
    table = rows(files["features.csv"])
    assert [(float(r["FI"]), int(r["Inside"]), int(r["Outside"])) for r in table] == features
    assert len(rows(files["members.csv"])) == 135
    assert f"& {features[0][0]:.2f} & {features[0][1]} &" in files["features.tex"].read_text(
        "utf-8"
    )
    assert {"cost.svg", "selection.svg", "pattern-1.svg", "gaps-Activity-Means.svg"} <= files.keys()
    methods = files["methods.txt"].read_text("utf-8")
    for fact in ("model-labelled", "135 papers", "108 papers excluded", f"K = {run.k}", "seed 0"):
        assert fact in methods


def test_users_text_stays_text_in_every_format(awkward, tmp_path):
    files = {path.name: path for path in write_up(*awkward, tmp_path)}
    for path in files.values():
        if path.suffix == ".svg":
            tags = {node.tag.rpartition("}")[2] for node in ElementTree.parse(path).iter()}
            assert tags <= {"svg", "title", "g", "text", "rect", "line", "path", "polyline"}
    assert not rows(files["features.csv"])[0]["Feature"].startswith("=")
    assert r"50\% \& \$x\_1\$ \textbackslash{}input\{a\}" in files["features.tex"].read_text(
        "utf-8"
    )


def test_noise_gets_no_table_or_figure_of_patterns(noise, tmp_path):
    names = {path.name for path in write_up(noise, noise.runs.mine(), tmp_path)}
    assert "methods.txt" in names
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


def test_a_figure_spells_out_its_features(demo, tmp_path):
    for path in write_up(demo, demo.runs.mine(features="links"), tmp_path):
        if path.suffix == ".svg":
            assert "…" not in path.read_text("utf-8"), path.name
