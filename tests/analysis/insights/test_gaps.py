from dileo.analysis.insights.gaps import gap_map
from dileo_ontology import load

PARTLY_ALLOWED = """
@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Cook a owl:Class . :Dish a owl:Class .
:Baker a owl:Class ; rdfs:subClassOf :Cook . :Butcher a owl:Class ; rdfs:subClassOf :Cook .
:Bread a owl:Class ; rdfs:subClassOf :Dish . :Rye a owl:Class ; rdfs:subClassOf :Bread .
:Cake a owl:Class ; rdfs:subClassOf :Dish .
:bakes a owl:ObjectProperty ; rdfs:domain :Baker ; rdfs:range :Dish .
"""


def cells(grid):
    return {(cell.row, cell.column): cell for row in grid.cells for cell in row}


def test_linked_facets_count_links_and_show_what_only_co_occurs(code):
    coded = code(
        "p1 Measure hasPerformed FieldStudies",
        "p1 Record hasPerformed SurveyStudies",
        "p2 Measure hasPerformed FieldStudies",
    )
    grid = gap_map(coded, "Activity", "Means")
    assert cells(grid)["Measure", "FieldStudies"].papers == {"p1", "p2"}
    unlinked = cells(grid)["Measure", "SurveyStudies"]
    assert (unlinked.gap, unlinked.co_occurring, unlinked.expected) == (True, 1, 1.0)
    assert len(grid.gaps) == 7 * 6 - 2
    assert cells(gap_map(coded, "Means", "Activity"))["FieldStudies", "Measure"].papers == {
        "p1",
        "p2",
    }


def test_a_study_that_codes_no_links_is_not_all_gaps(code):
    grid = gap_map(code("p1 Measure", "p1 FieldStudies"), "Activity", "Means")
    assert cells(grid)["Measure", "FieldStudies"].papers == {"p1"}


def test_one_coded_link_makes_no_gap_of_what_other_papers_did(code):
    coded = code("p1 Measure", "p1 FieldStudies", "p2 Record hasPerformed SurveyStudies")
    grid = gap_map(coded, "Activity", "Means")
    assert (cells(grid)["Measure", "FieldStudies"].papers, grid.unlinked) == ({"p1"}, 1)
    assert len(grid.gaps) == 7 * 6 - 2


def test_classes_of_different_groups_do_not_meet(code):
    coded = code("p Design @1", "p FieldStudies @1", "p Description @2", "p SurveyStudies")
    done = {pair for pair, cell in cells(gap_map(coded, "Goals", "Means")).items() if cell.papers}
    assert done == {
        ("Design", "FieldStudies"),
        ("Design", "SurveyStudies"),
        ("Description", "SurveyStudies"),
    }


def test_what_the_ontology_forbids_is_no_gap_and_children_count_for_parents(code, tmp_path):
    (file := tmp_path / "o.ttl").write_text(PARTLY_ALLOWED)
    grid = gap_map(code("p Baker bakes Rye", ontology=load(file)), "Cook", "Dish")
    assert cells(grid)["Baker", "Bread"].papers == {"p"}
    assert [(cell.row, cell.column) for cell in grid.gaps] == [("Baker", "Cake")]


def test_a_limited_grid_keeps_the_commonest_classes(code):
    grid = gap_map(code("p Report", "p SurveyStudies"), "Activity", "Means", most=1)
    assert (grid.rows, grid.columns, grid.left_out) == (("Report",), ("SurveyStudies",), 11)


def test_a_facet_crossed_with_itself_lists_each_pair_once(code):
    grid = gap_map(code("p1 Design", "p1 Description"), "Goals", "Goals")
    assert sorted(sorted((cell.row, cell.column)) for cell in grid.gaps) == [
        ["Description", "Documentation"],
        ["Design", "Documentation"],
    ]
