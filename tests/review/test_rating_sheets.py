import pytest

from dileo.readers.decisions import read_decisions
from dileo.readers.tables import read_table

CLEAN = "item,ann,bo\n1,include,include\n2,exclude,exclude\n3,include,exclude\n4,exclude,exclude\n"


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return tmp_path / "sheet.csv"

    return write


def decisions(path):
    batch = read_decisions(read_table(path))
    return batch and [(d.paper, d.rater, d.include, d.reason) for d in batch.decisions]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Round 1\n\nitem;ann;bo\n1;Include; INCLUDED\n2;excl;exclude\n3;include;Exclude\n"
        "4;exclude;exclude\n5;NA;\n",
        ",ann,id,bo\n0,1,a,1e+00\n1,0,b,0\n2,1,c,0\n3,0,d,0\n,2,Total,1\n",
        "item,ann,bo\n1,1,1.0\n2,0,0.0\n3,1,0.0\n4,0,0.0\n",
        "id,title,ann,bo,final,remark\n1,A,y,yes,y,p\n2,B,n,no,n,q\n3,C,y,no,y,r\n4,D,n,no,n,s\n",
        "item,rater,rating\n1,ann,a\n1,bo,a\n2,Ann,b\n2,bo,b\n3,ann,a\n3,bo,b\n4,ann,b\n4,bo,b\n",
        ",day,item,coder,score\n0,mon,1,ann,1\n1,tue,1,bo,1\n2,mon,2,ann,2\n3,mon,2,bo,2\n"
        "4,mon,3,ann,1\n5,mon,3,bo,2\n6,mon,4,ann,2\n7,mon,4,bo,2\n",
        CLEAN.replace("bo\n", "bo\n,first round,first round\n"),
        CLEAN.replace("bo\n", "bo\nID,Decision,Decision\n"),
        "item,ann,bo\n1,+,+\n2,-,-\n3,+,-\n4,-,-\n",
        "item,ann,bo\n1,yes,TRUE\n2,no,0\n3,1,FALSE\n4,no,no\n",
        "item,ann,bo,Agree?\n1,1,1,1\n2,0,0,1\n3,1,0,0\n4,0,0,1\nTotal,2,1,3\nKappa,0.5,,\n",
    ],
)
def test_sheets_as_people_keep_them_agree_alike(dileo, sheet, text):
    result = dileo("agreement", sheet(text), "--json")
    assert (result["items"], result["cohen_kappa"]["value"]) == (4, 0.5)
    assert [mean["rater"] for mean in result["raters"]] == ["ann", "bo"]


@pytest.mark.parametrize("options", [(), ("--raters", "annotator,label")])
def test_raters_may_be_named_like_the_columns_of_a_long_sheet(dileo, sheet, options):
    path = sheet(CLEAN.replace("ann,bo", "annotator,label"))
    assert dileo("agreement", path, *options, "--json")["cohen_kappa"]["value"] == 0.5


def test_the_first_item_is_not_taken_for_headings(dileo, sheet):
    path = sheet(CLEAN.partition("\n")[2] + "5,include,include\n")
    assert "row 1: this looks like an item" in dileo("agreement", path, code=1).stderr
    assert dileo("agreement", sheet("Round 1,A,B\n1,A,B\n2,B,B\n3,B,A\n"), "--json")["items"] == 3


def test_kappa_of_one_label_is_undefined_with_a_reason(dileo, fixtures):
    path = fixtures / "awkward/kappa_one_label.csv"
    result = dileo("agreement", path, "--json")
    assert (result["observed"]["value"], result["cohen_kappa"]["value"]) == (1, None)
    assert "undefined, as every rating is the same" in dileo("agreement", path).stdout


@pytest.mark.filterwarnings("error")
def test_perfect_agreement_has_no_error_and_no_warning(dileo, fixtures):
    path = fixtures / "awkward/perfect_agreement.csv"
    result = dileo("agreement", path, "--json")
    assert [(result[n]["value"], result[n]["se"]) for n in ("cohen_kappa", "ac1")] == [(1, 0)] * 2
    assert dileo("agreement", path).stderr == ""


@pytest.mark.parametrize("options", [(), ("--raters", "rater1,Rater2")])
def test_the_dimitrov_screening(dileo, data, options):
    result = dileo("agreement", data / "screening/two_raters_Dimitrov.csv", *options, "--json")
    assert round(result["cohen_kappa"]["value"], 4) == 0.8215


def test_a_slip_is_pointed_out(dileo, sheet):
    result = dileo("agreement", sheet(CLEAN + "5,inclde,include\n"))
    assert "cell B6: no other rater uses 'inclde'" in result.stderr


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b,c\nx,x,x\ny,y,x\nx,y,y\n", (), "the first column must name the item"),
        ("item,ann\n1,x\n", (), "two raters or more"),
        (CLEAN, ("--raters", "ann,cy"), "no column is named 'cy'"),
    ],
)
def test_unusable_sheets_are_explained(dileo, sheet, text, options, message):
    assert message in dileo("agreement", sheet(text), *options, code=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "paper,AB,CD,CD reason\np1,include,exclude,too old\n",
        "paper,AB,CD,reason\np1,include,exclude,too old\n",
        "Ref;AB;CD\np1;Included.;Exclude (too old)\n",
        "paper,AB,reason,CD,reason\np1,relevant,,irrelevant,too old\n",
        "Rater,Paper,Decision,Reason\nAB,p1,yes,\nCD,p1,no,too old\nEF,p1,,\n",
    ],
)
def test_decisions_in_any_layout(sheet, text):
    assert decisions(sheet(text)) == [("p1", "AB", True, None), ("p1", "CD", False, "too old")]


@pytest.mark.parametrize(
    "text",
    [
        "paper,survey,interview\np1,1,0\n",
        "paper,included,method\np1,yes,survey\n",
        "paper,included,stage\np1,yes,2\np2,no,prototype\n",
        "paper,coder,class\np1,a,Design\n",
        "id,title,label\np1,Maps,Lee 2020\n",
    ],
)
def test_coding_sheets_are_not_screening_sheets(sheet, text):
    assert decisions(sheet(text)) is None


def test_cells_that_are_no_decision(sheet):
    batch = read_decisions(read_table(sheet(CLEAN + "5,undecided,inclde\n,include,\n")))
    assert {(problem.where, problem.severity) for problem in batch.problems} == {
        ("sheet.csv, row 6, cell B6", "warning"),
        ("sheet.csv, row 6, cell C6", "error"),
        ("sheet.csv, row 7", "error"),
    }


def test_a_replay_refuses_a_missing_label(dileo, sheet):
    path = sheet("title,y\nMaps,1\nCharts,\nShelves,0\n")
    assert "cell B3" in dileo("screen", "simulate", path, "--label", "y", code=1).stderr


def test_several_labels_agree_in_any_order(dileo, fixtures):
    result = dileo("agreement", fixtures / "sheets/several-labels.csv", "--json")
    assert result["cohen_kappa"]["value"] == result["alpha_masi"]["value"] == 1


def test_numbers_and_ordered_words_get_weighted_coefficients(dileo, fixtures, tmp_path):
    numbers = dileo("agreement", fixtures / "sheets/ordinal.csv", "--json")
    assert numbers["weighted_kappa_quadratic"]["value"] == pytest.approx(1 - 0.5 / 3.7)
    words = ["", "worst", "bad", "fair", "good", "best"]
    lines = (fixtures / "sheets/ordinal.csv").read_text(encoding="utf-8").split()[1:]
    rows = [f"p{n},{words[int(line[-3])]},{words[int(line[-1])]}\n" for n, line in enumerate(lines)]
    (tmp_path / "words.csv").write_text("item,a,b\n" + "".join(rows), encoding="utf-8")
    order = "Worst, bad, fair, good, best"
    assert dileo("agreement", tmp_path / "words.csv", "--order", order, "--json") == numbers


def test_a_row_for_each_label(dileo, tmp_path):
    rows = "p1,a,X\np1,a,Y\np1,b,Y\np1,b,X\np2,a,X\np2,b,X\n"
    (tmp_path / "codes.csv").write_text(f"paper,coder,class\n{rows}", encoding="utf-8")
    assert dileo("agreement", tmp_path / "codes.csv", "--json")["observed"]["value"] == 1
