from dileo.analysis.insights.plan import plan


def supports(made, facet):
    return [(choice.steps[0], choice.support) for choice in made.facets[facet]]


def test_choices_of_similar_papers_are_ranked_by_support(code):
    coded = code(
        *("p1 Design", "p1 Record"),
        *("p2 Design", "p2 Record hasPerformed FieldStudies", "p2 Measure"),
        *("p3 Description", "p3 Measure", "p4 Measure"),
    )
    made = plan(coded, ["Design"])
    assert supports(made, "Activity") == [("Record", 2), ("Measure", 1)]
    assert (made.facets["Activity"][1].share, made.facets["Activity"][1].overall) == (0.5, 0.75)
    assert [link.steps for link in made.links] == [("Record", "hasPerformed", "FieldStudies")]
    assert [paper.id for paper in made.reading] == ["p2", "p1"]


def test_another_experiment_of_a_similar_paper_does_not_count(code):
    coded = code(
        *("p Design @1", "p Record hasPerformed FieldStudies @1"),
        *("p Description @2", "p Measure hasPerformed SurveyStudies @2"),
    )
    made = plan(coded, ["Design"])
    assert supports(made, "Activity") == [("Record", 1)]
    assert [link.steps[0] for link in made.links] == ["Record"]


def test_with_no_exact_match_the_nearest_papers_stand_in(code):
    made = plan(code("p1 Design", "p1 Record", "p2 Measure"), ["Design", "ServiceQuality"])
    assert (made.matched, made.similar, supports(made, "Activity")) == (1, 1, [("Record", 1)])


def test_a_class_that_nobody_used_has_no_similar_papers(code):
    made = plan(code("p1 Measure"), ["Design"])
    assert (made.similar, made.facets, made.reading) == (0, {}, ())
