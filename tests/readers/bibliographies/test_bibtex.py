import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.readers.bibliographies.latex import to_unicode


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (
            r"M\"{u}ller {\'E}mile Gon\c calves Mar\'{\i}a Garc\'\i{}a",
            "Müller Émile Gonçalves María García",
        ),
        (
            r"S\o{}lv {\L}{\'o}d{\'z} Dvo\v{r}\'ak Erd\H{o}s Stra\ss e",
            "Sølv Łódź Dvořák Erdős Straße",
        ),
        (
            r"\emph{Deep} {\it nets} in {NLP}\textemdash{}a $\beta$ test",
            "Deep nets in NLP—a β test",
        ),
        (r"50% of R&D costs $5 to $10, ~3 days", "50% of R&D costs $5 to $10, ~3 days"),
        (r"50\% of R\&D, \$5, Fig.~2, ``so'' 1--2", "50% of R&D, $5, Fig. 2, “so” 1–2"),
        (r"\url{http://a.org/~b--c} C:\Users \textless 3", r"http://a.org/~b--c C:\Users < 3"),
    ],
)
def test_latex_becomes_unicode_and_raw_text_stays(latex, text):
    assert to_unicode(latex) == text


@given(
    st.lists(st.sampled_from(["\\", "{", "}", "$", "'", "c", "frac", "input", "begin", " ", "i"]))
)
def test_any_latex_gives_text_of_bounded_length(pieces):
    assert len(to_unicode("".join(pieces))) <= len("".join(pieces))


@pytest.mark.parametrize("abstract", ["a {set", "a set}", "a} set", "a set\\"])
def test_an_unmatched_brace_costs_no_field_and_no_entry(parse, abstract):
    batch = parse(
        f"@article{{a,\nabstract = {{{abstract}}},\ntitle = {{Maps}},\nyear = {{2020}}\n}}\n"
        "@article{b,\ntitle = {Charts}\n}"
    )
    assert [(r.paper.title, r.paper.year) for r in batch.papers] == [
        ("Maps", 2020),
        ("Charts", None),
    ]
    assert [problem.where for problem in batch.problems] == ["export.txt, line 1"]


def test_entries_run_together_or_without_a_key(parse):
    batch = parse("@misc{a,title={LeQua @CLEF{}},}@misc{,title={Two}}, @misc{title={Three}}")
    assert [row.paper.title for row in batch.papers] == ["LeQua @CLEF", "Two", "Three"]


def test_a_crossref_gives_the_venue_and_year(parse):
    batch = parse(
        "@inproceedings{a, title={Maps}, crossref={P}, author={{Barnes and Noble} and Lee, B.}}\n"
        "@proceedings{p, title={Shelves}, year=2020}"
    )
    paper = batch.papers[0].paper
    assert (paper.venue, paper.year) == ("Shelves", 2020)
    assert paper.authors == ("Barnes and Noble", "Lee, B.")
