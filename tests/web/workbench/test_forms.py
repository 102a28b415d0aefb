import html
import re

from hypothesis import given
from hypothesis import strategies as st

from dileo.analysis.insights.names import Names
from dileo.model.records import Annotation, Quote, Value
from dileo.web.workbench.coding_form import CodingForm, decode, encode
from dileo.web.workbench.marks import marked
from dileo_ontology import DILEO, load

NAMES = Names(load(DILEO))
LINK = Annotation("p", "Record", "hasPerformed", "FieldStudies")


def coding(*classes, group=None):
    return {Annotation("p", name, group=group) for name in classes}


def form_of(stored, added=(), removed=()):
    return CodingForm("p", None, "v1", stored, set(added), set(removed))


def test_only_links_that_the_ontology_allows_are_offered():
    form = form_of(coding("Design", "Record", "FieldStudies"))
    assert form.links(NAMES) == {LINK: False}


def test_a_link_and_the_removal_of_its_class_clash_aloud_whoever_saves_first():
    ends, record = coding("Record", "FieldStudies"), coding("Record")
    for form, clash in (
        (form_of(ends - record, added=[LINK]), "They removed this, but it is back"),
        (form_of(ends | {LINK}, removed=record), "You removed this, but it stays"),
    ):
        assert form.edited == ends | {LINK}
        told = form.changes_since(ends, NAMES)
        assert [codes for words, codes in told.items() if clash in words] == [["Record"]]


def test_edits_that_do_not_clash_are_both_kept():
    form = form_of(coding("Design", "Report"), added=coding("Measure"), removed=coding("Design"))
    assert form.edited == coding("Report", "Measure")
    assert form.changes_since(coding("Design"), NAMES) == {"They added": ["Report"]}


WORDS = st.text(min_size=1)
STATEMENTS = st.builds(Annotation, st.just("p"), WORDS, st.none(), st.none(), WORDS) | st.builds(
    Value, st.just("p"), st.none() | WORDS, WORDS, WORDS, st.none() | WORDS
)


@given(st.sets(STATEMENTS | st.builds(Quote, STATEMENTS, WORDS, WORDS, st.integers(1), WORDS)))
def test_codes_survive_a_form_field(annotations):
    assert decode("p", [encode(*annotations)]) == annotations


@given(
    st.text("a<&\"' "), st.lists(st.lists(st.integers(0, 20), min_size=2, max_size=2).map(sorted))
)
def test_marks_never_change_the_text(text, ranges):
    unmarked = re.sub("</?mark[^>]*>", "", str(marked(text, ranges)))
    assert "<" not in unmarked
    assert html.unescape(unmarked) == text
