"""Queues follow each decision without being worked out again, and are as if they had been."""

from hypothesis import given
from hypothesis import strategies as st

from dileo.model.records import Paper
from dileo.review.protocol import STAGES, Plan, Raters
from dileo.review.screening import queue, screening
from dileo.review.screening.outcomes import Decision, Outcomes
from dileo.study import Study

STEPS = st.tuples(
    st.sampled_from("pqrs"),
    st.sampled_from(["a", "b", "consensus"]),
    st.sampled_from(STAGES),
    st.sampled_from([True, False, None]),
    st.integers(0, 9).map(str),
    st.sampled_from([{}, {}, {}, {"abstract": Raters(1)}]),
)


@given(st.lists(STEPS, max_size=25))
def test_an_updated_queue_equals_a_new_one(steps):
    decisions, outcomes = {}, Outcomes({}, Plan())
    views = {stage: queue.view(outcomes, "a", stage) for stage in STAGES}
    for paper, rater, stage, include, time, raters in steps:
        held = [d for d in decisions.get(paper, ()) if (d.rater, d.stage) != (rater, stage)]
        held += [] if include is None else [Decision(paper, rater, include, None, time, stage)]
        decisions = {id: found for id, found in (decisions | {paper: held}).items() if found}
        plan = Plan(raters=raters)
        outcomes, fresh = Outcomes(decisions, plan, outcomes, {paper}), Outcomes(decisions, plan)
        assert outcomes.standings == fresh.standings
        for at in STAGES:
            views[at], new = (
                queue.view(outcomes, "a", at, views[at], {paper}),
                queue.view(fresh, "a", at),
            )
            assert (views[at], list(views[at].own)) == (new, list(new.own))


def test_a_large_study_offers_its_last_order_until_it_has_learnt(tmp_path, monkeypatch):
    monkeypatch.setattr(screening, "_RANKED_AT_ONCE", 5)
    study = Study.create(tmp_path)
    study.papers.add(*(Paper(f"p{n}", ("Maps of rivers", "Tape drives")[n % 2]) for n in range(12)))
    part = study.screening

    def offered(**options):
        return [paper.id for paper in part.next("a", 99, **options)]

    first = offered(wait=False)
    part.decide(first[0], "a", True)
    assert offered(wait=False) == first[1:]
    part.learn("a")
    assert first[1:] != offered(wait=False) == offered()
    study.papers.add(Paper("new", "Maps"))
    assert "new" in offered(wait=False)
