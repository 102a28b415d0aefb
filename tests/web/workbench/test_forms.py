import html
import re

from hypothesis import given
from hypothesis import strategies as st

from dileo.analysis.insights.names import Names
from dileo.model.records import Annotation
from dileo.web.workbench.coding_form import CodingForm, class_trees, decode, encode
from dileo.web.workbench.marks import marked
from dileo_ontology import DILEO, load

NAMES = Names(load(DILEO))
LINK = Annotation("p", "Record", "hasPerformed", "FieldStudies")


def coding(*classes, group=None):
    return {Annotation("p", name, group=group) for name in classes}


def form_of(stored, group=None):
    return CodingForm("p", group, "v1", stored, stored)


def test_only_links_that_the_ontology_allows_are_offered():
    form = form_of(coding("Design", "Record", "FieldStudies"))
    assert form.links(NAMES) == {LINK: False}


def test_unticking_a_class_drops_its_links_and_leaves_other_groups_alone():
    other = coding("Design", group="2")
    form = form_of({LINK, *coding("Record", "FieldStudies"), *other})
    assert form.with_choices(["Record"], [LINK]).edited == coding("Record") | other


def test_a_link_that_one_adds_survives_the_others_removing_its_class():
    ends = coding("Record", "FieldStudies")
    mine = form_of(ends).with_choices(["Record", "FieldStudies"], [LINK])
    assert mine.rebased("v2", coding("Record", "Design")).edited == {LINK, *ends, *coding("Design")}


def test_every_chosen_class_is_on_the_form_once():
    chosen = {"Goals", "Design", "Findings", "NoLongerInTheOntology"}
    offered = [name for tree in class_trees(NAMES, chosen).values() for name in tree]
    assert chosen <= set(offered)
    assert len(offered) == len(set(offered))


@given(st.sets(st.builds(Annotation, st.just("p"), st.text(), group=st.none() | st.text())))
def test_annotations_survive_a_form_field(annotations):
    assert decode("p", [encode(*annotations)]) == annotations


@given(
    st.text("a<&\"' "), st.lists(st.lists(st.integers(0, 20), min_size=2, max_size=2).map(sorted))
)
def test_marks_never_change_the_text(text, ranges):
    unmarked = re.sub("</?mark[^>]*>", "", str(marked(text, ranges)))
    assert "<" not in unmarked
    assert html.unescape(unmarked) == text
