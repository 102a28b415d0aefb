import random

import pytest
from scipy.stats import hypergeom

from dileo.analysis.insights.surprises import surprising_gaps


def pairs(coded):
    return {(gap.one, gap.other) for gap in surprising_gaps(coded)}


def test_two_common_classes_that_never_meet_are_a_surprise_and_rare_ones_are_not(code):
    lines = [f"a{n} {name}" for n in range(15) for name in ("Design", "FieldStudies")]
    lines += [f"b{n} {name}" for n in range(25) for name in ("Description", "SurveyStudies")]
    assert not pairs(code(*lines))  # one facet restates the other
    lines += [f"c{n} {name}" for n in range(6) for name in ("Description", "FieldStudies")]
    [gap] = surprising_gaps(code(*lines))
    assert (gap.one, gap.other, gap.expected) == ("Design", "SurveyStudies", 15 * 25 / 46)
    assert gap.p_value == pytest.approx(hypergeom.pmf(0, 46, 15, 25))
    assert not pairs(code(*lines, "a1 SurveyStudies @other", "a1 Design @one"))


def test_a_skipped_question_makes_no_gap(code):
    lines = [f"a{n} Design" for n in range(30)]
    lines += [f"b{n} {name}" for n in range(30) for name in ("Description", "SurveyStudies")]
    assert not pairs(code(*lines))


def test_unrelated_facets_seldom_get_any(code):
    names, chance = code().names, random.Random(0)

    def noise():
        members = [names.members(facet) for facet in names.facets]
        drawn = (
            (n, chance.choices(classes, [0.6**at for at in range(len(classes))])[0])
            for n in range(40)
            for classes in members
        )
        return code(*(f"p{n} {name}" for n, name in drawn))

    assert sum(bool(pairs(noise())) for _ in range(200)) <= 10


def test_an_empty_study_has_none(code):
    assert not pairs(code())
