"""Which pairs are certain, which are listed, and which are neither."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.model.records import Paper
from dileo.review.duplicates.similarity import near_duplicates

TITLE = "Fines and the return of overdue books among male readers in 1990"
ARTICLE = Paper(
    "a",
    TITLE,
    2020,
    authors=("Köhler, Jan", "Lee, Ann"),
    venue="Journal of Shelf Studies",
    volume="7",
    issue="2",
    pages="142-149",
    kind="article",
)
UNPLACED = {"volume": None, "issue": None, "pages": None}


def verdict(*papers):
    return [("listed", "certain")[pair.certain] for pair in near_duplicates(papers)]


@pytest.mark.parametrize(
    "changes",
    [
        {"authors": ("Koehler J", "Lee A")},
        {"authors": ("Jan Kohler",), "pages": "142-9"},
        {"authors": ()},
        {"venue": "J Shelf Stud", **UNPLACED},
        {"venue": "JSS", **UNPLACED, "title": TITLE.replace("overdue", "overdu")},
        {"venue": "Regalstudien", "year": 2021, "kind": "conference"},
        {"title": f"[{TITLE}]. [Review] [40 refs]"},
        {"title": f"{TITLE}.[Erratum appears in J Shelf Stud. 2021;8:5]"},
        {"pages": "141-149", "title": f"{TITLE}: brief report"},
        {"title": "Mahngebühren und Leihfristen"},
    ],
)
def test_one_work_as_another_database_gives_it_is_certain(changes):
    assert verdict(ARTICLE, replace(ARTICLE, id="b", **changes)) == ["certain"]


@pytest.mark.parametrize(
    "changes",
    [
        {"venue": "arXiv", **UNPLACED},
        {"venue": None, **UNPLACED},
        {"venue": "Journal of Shelf Studies Letters", **UNPLACED},
        {"year": 2018, **UNPLACED},
        {"pages": "S12", "issue": "Suppl 1"},
        {"pages": None, "issue": "11"},
        {"title": f"Erratum: {TITLE}", "pages": None},
        {"title": f"{TITLE} [reply]"},
        {"title": TITLE.replace("male", "female"), "pages": None},
        {"title": TITLE.replace("1990", "1991")},
        {"title": None},
        {"venue": "Journal of Shelf Studies.Conference: 9th Shelf Days", **UNPLACED},
        {"authors": ("Obi, Tunde",)},
    ],
)
def test_what_may_be_another_work_is_only_listed(changes):
    assert verdict(ARTICLE, replace(ARTICLE, id="b", **changes)) == ["listed"]


ABSTRACT = {"pages": "S12", "issue": "Suppl 1"}
CHAPTER = {**UNPLACED, "kind": "chapter", "doi": "10.1/book"}
COCHRANE = {"volume": None, "pages": "CD001234"}
COLUMN = {"title": "News from the editorial office", "pages": "120"}


@pytest.mark.parametrize(
    ("shared", "one", "other"),
    [
        (UNPLACED, f"{TITLE} (Norway)", f"{TITLE} (Sweden)"),
        (UNPLACED, TITLE, f"{TITLE} (Protocol)"),
        (UNPLACED, f"{TITLE} (first of two parts)", f"{TITLE} (second of two parts)"),
        (UNPLACED, f"{TITLE} in Gambia", f"{TITLE} in Zambia"),
        (UNPLACED, f"Preoperative {TITLE}", f"Perioperative {TITLE}"),
        (UNPLACED, "Teaching C to children at school", "Teaching C++ to children at school"),
        (ABSTRACT, TITLE, f"Reminders and {TITLE}"),
        (ABSTRACT, TITLE, f"Expression of concern: {TITLE}"),
        ({**ABSTRACT, "doi": "10.1/supplement"}, f"{TITLE}: winter", f"{TITLE}: summer"),
        ({"pages": "100-190"}, f"{TITLE} in Austria", f"{TITLE} in Australia"),
        ({"pages": "100-130"}, "Dosing of budesonide in infants", "Exercise tests for athletes"),
        (CHAPTER, "Asthma in children", "Asthma in children and adolescents"),
        (CHAPTER, "Diagnosis of asthma in children", "Prognosis of asthma in children"),
        ({"pages": "142", "doi": "10.1/letters"}, {"authors": ("Obi, T",)}, {}),
        (UNPLACED, {"authors": ("David Obi",)}, {"authors": ("David Lee",)}),
        (COCHRANE, {"issue": "3"}, {"issue": "9"}),
        (COCHRANE | {"volume": "3"}, {"year": 2019}, {"year": 2020}),
        (COLUMN, {"issue": "1"}, {"issue": "2"}),
        (COLUMN, {"issue": "March"}, {"issue": "April"}),
        (COLUMN, {"pages": "iii"}, {"pages": "xii"}),
    ],
)
def test_twin_works_are_not_merged(shared, one, other):
    papers = [
        replace(ARTICLE, id=id_, **shared | (own if isinstance(own, dict) else {"title": own}))
        for id_, own in (("a", one), ("b", other))
    ]
    assert "certain" not in verdict(*papers)


@pytest.mark.parametrize(
    "title", [f"P123 {TITLE}", f"Case reports. {TITLE}", f"{TITLE} [Abstract]"]
)
def test_an_abstracts_number_or_section_hides_nothing(title):
    one = replace(ARTICLE, **ABSTRACT, doi="10.1/supplement")
    assert verdict(one, replace(one, id="b", title=title)) == ["certain"]


def test_a_numbered_article_is_known_by_its_doi_without_its_subtitle():
    one = replace(ARTICLE, pages="113438", doi="10.1/a")
    assert verdict(one, replace(one, id="b", title=f"{TITLE}: a survey")) == ["certain"]


def test_abstracts_that_share_a_page_and_a_doi_are_not_certain():
    one = replace(ARTICLE, pages="S7", doi="10.1/supplement")
    assert verdict(one, replace(one, id="b", title="Fines and the loss of maps")) == ["listed"]


def test_a_sparse_record_does_not_join_two_works():
    one, other = replace(ARTICLE, doi="10.1/a"), replace(ARTICLE, id="b", doi="10.1/b")
    assert verdict(one, other, replace(ARTICLE, id="c")) == ["certain", "listed", "listed"]


@given(st.permutations(range(4)), st.lists(st.text(max_size=12), min_size=5, max_size=5))
def test_neither_order_nor_junk_changes_the_pairs(order, junk):
    odd = Paper("z", junk[0], authors=(junk[1],), venue=junk[2], volume=junk[3], pages=junk[4])
    papers = [ARTICLE, replace(ARTICLE, id="b"), odd, replace(odd, id="y")]
    pairs = near_duplicates([papers[at] for at in order])
    assert pairs == near_duplicates(papers)
    assert any((pair.first.id, pair.second.id, pair.certain) == ("a", "b", True) for pair in pairs)


@pytest.mark.parametrize(
    ("name", "imported", "left"),
    [
        ("one-doi.ris", 3, 3),
        ("chapters.bib", 2, 2),
        ("column.ris", 3, 3),
        ("author-spellings.ris", 6, 3),
        ("scripts.ris", 6, 4),
    ],
)
def test_no_work_is_lost_and_no_spelling_hides_one(study, fixtures, name, imported, left):
    study.import_files(fixtures / "records" / name)
    assert not study.import_files(fixtures / "records" / name).changed
    assert study.papers.count() == imported
    study.papers.duplicates.merge_certain()
    assert study.papers.count() == left
    assert all("same title" in merge.reason for merge in study.papers.duplicates.merged())


def test_a_raters_two_minds_keep_only_their_pair_apart(study, load, run):
    other = replace(ARTICLE, title="Book boats along the northern coast", pages="200-210")
    study.papers.add(
        ARTICLE, replace(ARTICLE, id="b"), replace(other, id="c"), replace(other, id="d")
    )
    load("s.csv", "paper,x\na,include\nb,exclude\n")
    assert (
        "Merged d into c: same title; same authors"
        in run("duplicates", "merge", "--certain").stdout
    )
    assert study.papers.ids() == ["a", "b", "c"]
    study.papers.duplicates.link("a", "b")
    assert study.papers.duplicates.list() == []


def test_a_merge_can_be_undone(study, run):
    papers = [ARTICLE, replace(ARTICLE, id="b", abstract="We counted.")]
    study.papers.add(*papers)
    run("duplicates", "merge", "--certain")
    assert "Merge b into a" in run("history").stdout
    run("undo")
    assert study.papers.list() == papers
