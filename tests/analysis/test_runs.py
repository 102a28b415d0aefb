import csv
import dataclasses
import random

import pytest

from dileo import Annotation, InvalidDataError, Paper, Study


def outcome(run):
    return dataclasses.replace(run, iri="", id="", created="")


def test_table_1_of_the_2012_study(study, fixtures, dileo):
    table1 = fixtures / "table1"
    study.import_files(table1 / "annotations.csv")
    run = dileo(
        *("-C", study.folder, "mine", "--method", "paper"),
        *("--clusters", table1 / "clusters.csv", "--json"),
    )
    with (table1 / "expected.csv").open() as file:
        expected = {tuple(row) for row in list(csv.reader(file))[1:]}
    assert len(expected) == 35
    assert expected == {
        (str(pattern["number"]), str(len(pattern["papers"])), name, f"{fi:.2f}")
        for pattern in run["patterns"]
        for name, fi in pattern["features"].items()
    }
    assert (run["alpha"], round(run["fi_measure"], 3)) == (0.3, 0.977)


def test_uncoded_and_excluded_papers_are_counted_and_left_out(demo):
    before = demo.runs.get()
    demo.papers.add(Paper("nobody-coded-this"))
    run = demo.runs.mine()
    assert (run.mined, run.uncoded, run.excluded) == (135, 1, 108)
    assert sorted(p for pattern in run.patterns for p in pattern.papers) == sorted(
        demo.codings.coded()
    )
    assert (run.patterns, run.input_hash) == (before.patterns, before.input_hash)


def test_the_same_seed_gives_the_same_run_whatever_the_order_of_rows(demo, study):
    rows = [a for coding in demo.codings.all().values() for a in sorted(coding, key=str)]
    random.Random(0).shuffle(rows)
    study.codings.add(rows)
    ours, theirs = (s.runs.mine(method="paper", seed=3) for s in (study, demo))
    assert outcome(ours) == dataclasses.replace(outcome(theirs), excluded=0)


def test_support_counts_papers_in_which_the_links_join(demo):
    coded = demo.codings.all()
    run = demo.runs.mine(method="paper")
    checked = 0
    for pattern in run.patterns:
        for path in (*pattern.paths, *pattern.co_occurrences):
            links = [path.steps[n : n + 3] for n in range(0, len(path.steps) - 1, 2)]
            papers = [
                p for p in pattern.papers if all(Annotation(p, *x) in coded[p] for x in links)
            ]
            assert path.support == len(papers)
            assert set(path.steps[::2]) <= {feature.name for feature in pattern.features}
            checked += len(links) > 1
        assert all(path.support for path in pattern.paths)
    assert checked


def grouped(study, rows):
    """Twelve papers with these rows, described as one cluster beside twelve others."""
    other = [("Description",)] if "Goals" in str(study.ontology.facets) else [("a2",)]
    clusters = {f"{kind}{n}": kind for kind in "xy" for n in range(12)}
    study.codings.add(
        Annotation(paper, *row)
        for paper, kind in clusters.items()
        for row in (rows if kind == "x" else other)
    )
    return study.runs.mine(method="paper", clusters=clusters).patterns[0]


def test_links_in_different_groups_do_not_make_a_path(study):
    pattern = grouped(
        study,
        [
            ("Effectiveness", "hasConstituent", "Record", "1"),
            ("Record", "hasPerformed", "FieldStudies", "2"),
        ],
    )
    assert [(path.steps, path.support) for path in pattern.paths] == [
        (("Effectiveness", "hasConstituent", "Record"), 12),
        (("Record", "hasPerformed", "FieldStudies"), 12),
    ]
    assert [path.steps[::2] for path in pattern.co_occurrences] == [
        ("Effectiveness", "Record", "FieldStudies")
    ]


def test_without_properties_a_path_runs_through_the_facets(tmp_path, write):
    lines = [f"{f},,," for f in "abc"] + [f"{f}{n},{f},," for f in "abc" for n in (1, 2)]
    study = Study.create(
        tmp_path / "s", write("s.csv", "\n".join(["class,parent,label,definition", *lines]))
    )
    rows = [("a1", None), ("b1", "1"), ("c1", "1"), ("b2", "2")]
    pattern = grouped(study, [(name, None, None, group) for name, group in rows])
    assert [path.steps for path in pattern.paths] == [
        ("a1", "codedWith", "b1", "codedWith", "c1"),
        ("a1", "codedWith", "b2"),
    ]
    assert [path.steps[::2] for path in pattern.co_occurrences] == [("a1", "b2", "c1")]


def test_rare_classes_roll_up_to_their_parent(tmp_path, write):
    scheme = "class,parent\nf,\nfruit,f\napple,fruit\npear,fruit\nstone,f\n"
    study = Study.create(tmp_path / "s", write("s.csv", scheme))
    names = ["apple"] * 3 + ["pear"] * 3 + ["stone"] * 6
    study.codings.add(Annotation(f"p{n}", name) for n, name in enumerate(names))
    run = study.runs.mine(method="paper", k=2, min_papers=4)
    assert {f.name: f.inside for p in run.patterns for f in p.features} == {"fruit": 6, "stone": 6}


def test_a_run_goes_stale_with_its_input_and_only_then(demo, dileo):
    paper = min(demo.codings.coded())
    coding = demo.codings.get(paper)
    link = next(a for a in coding if a.property)
    demo.papers.add(Paper(paper, title="A corrected title"))
    demo.codings.add([Annotation(paper, "Recommend")], coder="a")
    assert not demo.runs.get().stale
    demo.codings.remove([link])  # its two classes stay, so only the paths are affected
    assert [run["stale"] for run in dileo("-C", demo.folder, "runs", "--json")] == [True]
    demo.codings.add([link])
    assert not demo.runs.get().stale


def test_a_deleted_run_leaves_nothing(demo, dileo):
    dileo("-C", demo.folder, "runs", "delete", demo.runs.get().id)
    assert demo.query('ASK { ?s ?p ?o FILTER STRSTARTS(STR(?s), "urn:dileo:run:") }').rows == [
        (False,)
    ]


def test_a_query_chooses_the_subset_to_mine(demo, write):
    query = (
        "SELECT ?paper ?class { ?paper ds:year ?y ; ds:hasAnnotation/a ?class FILTER(?y > 2005) }"
    )
    run = demo.runs.mine(query=write("late.rq", query))
    late = {p.id for p in demo.papers.list() if p.year > 2005} & demo.codings.coded()
    assert {paper for pattern in run.patterns for paper in pattern.papers} == late
    assert (run.uncoded, demo.runs.get().stale) == (0, False)


def test_links_as_features(demo):
    run = demo.runs.mine(features="links", method="paper", k=4)
    assert {len(f.steps) for p in run.patterns for f in p.features} == {3}
    assert demo.runs.get() == run


def test_noise_stores_no_pattern(study):
    rng = random.Random(1)
    names = [
        c.name
        for iri, c in study.ontology.classes.items()
        if study.ontology.facet_of(iri) not in (None, iri)
    ]
    study.codings.add(
        Annotation(f"p{n}", c) for n in range(150) for c in names if rng.random() < 0.3
    )
    for method in ("stable", "paper"):
        assert not study.runs.mine(method=method).significant
    assert study.query("ASK { ?c a ds:Pattern }").rows == [(False,)]


def test_a_grouping_must_cover_the_coded_papers(demo):
    with pytest.raises(InvalidDataError, match="has no cluster"):
        demo.runs.mine(clusters={min(demo.codings.coded()): "1"})


def test_mining_again_repeats_neither_validation_nor_the_matrix_query(demo):
    again, asked = Study(demo.folder), []
    select = again.workspace.db.backend.select
    again.workspace.db.backend.select = lambda query: asked.append(query) or select(query)
    again.runs.mine()
    assert asked
    assert not [query for query in asked if "hasAnnotation" in query]


def test_the_kept_table_follows_any_edits(demo):
    rng, papers = random.Random(0), [*sorted(demo.codings.coded())[:6], "new"]
    links = [a[1:4] for coding in demo.codings.all().values() for a in sorted(coding, key=str)]
    for _ in range(8):
        for paper in rng.sample(papers, 2):
            chosen = rng.sample(links, rng.choice([0, 1, 4]))
            demo.codings.replace(
                paper, [(paper, *link, rng.choice([None, "g"])) for link in chosen]
            )
        assert demo.codings.all() == demo.codings.all(papers=demo.papers.ids())
    kept = demo.runs.mine()
    (demo.workspace.cache / "coding.npz").unlink()
    assert outcome(demo.runs.mine()) == outcome(kept)
