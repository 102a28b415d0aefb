import pytest
from openpyxl import Workbook
from openpyxl.comments import Comment

from dileo import Annotation, ConflictError, DileoError, InvalidDataError, Paper, Study

LINKS = "paper,subject,property,object\n"
RDF = """
@prefix dileo: <https://w3id.org/dileo/ontology#> . @prefix ds: <https://w3id.org/dileo/study#> .
@prefix dcterms: <http://purl.org/dc/terms/> . @prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""


def links(study, paper, coder=None):
    return {a[1:4] for a in study.codings.get(paper, coder) if a.property}


def test_importing_twice_changes_nothing(study, fixtures, dileo):
    sheet = fixtures / "table1" / "annotations.csv"
    first = dileo("-C", study.folder, "import", sheet, "--json")
    revision = study.workspace.db.revision()
    again = dileo("-C", study.folder, "import", sheet, "--json")
    assert (first["papers"], first["annotations"], first["problems"]) == (119, 1558, [])
    assert (first["changed"], again["changed"]) == (True, False)
    assert study.workspace.db.revision() == revision


def test_a_faulty_batch_stores_nothing_and_lists_every_problem(study, write, dileo):
    sheet = write(
        "codes.csv",
        LINKS + "p1,Record,hasPerformed,SurveyStudies\np2,Record,hasPerformed,Design\n"
        "p3,Record,hasPerformed,FeildStudies\np4,FieldStudies,hasPerformed,Record\n",
    )
    problems = dileo("-C", study.folder, "import", sheet, "--json", code=1)["problems"]
    said = {(p["paper"], p["where"].split("codes.csv, ")[1][:5]): p["message"] for p in problems}
    assert "hasPerformed leads to a Means; Design is one of the Goals" in said["p2", "row 3"]
    assert "did you mean FieldStudies?" in said["p3", "row 4"]
    assert "Swap the subject and the object" in said["p4", "row 5"]
    assert len(said) == 3
    assert study.papers.list() == []


def test_a_missing_facet_is_only_a_warning(study):
    warnings = study.codings.add([Annotation("p1", "Design"), Annotation("p1", "Record")])
    assert {(w.paper, w.message) for w in warnings} == {
        ("p1", "no Dimensions is annotated"),
        ("p1", "no Means is annotated"),
    }
    assert study.validate().conforms


def test_equivalent_and_inverse_properties_are_stored_in_one_form(study):
    inverse = next(
        p
        for p in study.ontology.properties.values()
        if p.inverted and p.canonical.endswith("hasPerformed")
    )
    study.codings.add(
        [
            Annotation("p1", "record", "isPerformedIn", "field studies"),
            Annotation("p1", "FieldStudies", inverse.name, "Record"),
        ]
    )
    assert links(study, "p1") == {("Record", "hasPerformed", "FieldStudies")}


def test_annotations_can_be_corrected_and_removed(study, write, dileo):
    def run(*args, **options):
        return dileo("-C", study.folder, *args, **options)

    run("import", write("a.csv", LINKS + "p1,Record,hasPerformed,FieldStudies\n"))
    run("annotate", "p1", "Measure", "hasPerformed", "FieldStudies")
    run("annotate", "p1", "Record", "--remove")
    assert links(study, "p1") == {("Measure", "hasPerformed", "FieldStudies")}
    assert "no annotation Record" in run("annotate", "p1", "Record", "--remove", code=1).stderr
    run("import", "--replace", write("b.csv", LINKS + "p1,Measure,hasPerformed,ExpertStudies\n"))
    assert {a[1:4] for a in study.codings.get("p1")} == {
        ("Measure", "hasPerformed", "ExpertStudies"),
        ("Measure", None, None),
        ("ExpertStudies", None, None),
    }


def test_removing_a_paper_leaves_no_trace_but_its_runs(demo, tmp_path):
    paper = min(demo.codings.coded())
    demo.papers.remove(paper)
    demo.export(tmp_path / "all.nq")
    lines = (tmp_path / "all.nq").read_text().splitlines()
    left = [line for line in lines if f"paper:{paper.replace('/', '%2F')}" in line]
    assert {line.split()[1] for line in left} == {"<https://w3id.org/dileo/study#member>"}
    assert all(line.startswith("<urn:dileo:run:") for line in left)
    assert demo.validate(full=True).conforms
    assert demo.runs.get().stale


def test_a_coders_work_stays_out_of_the_accepted_coding(study, write):
    study.import_files(write("a.csv", "paper,class\np1,Design\n"), coder="Coder-A")
    study.import_files(write("b.csv", "paper,class,coder\np1,Record,coder-a\n"))
    assert study.codings.coders() == ["Coder-A"]
    assert {a.subject for a in study.codings.get("p1", "Coder-A")} == {"Design", "Record"}
    assert study.query("class-counts").rows == []
    with pytest.raises(DileoError, match="not accepted yet"):
        study.runs.mine()
    with pytest.raises(InvalidDataError):
        study.codings.add([Annotation("p1", "Record", "hasPerformed", "Design")], "coder-b")


def test_a_write_from_an_outdated_view_is_refused(study):
    study.codings.add([Annotation("p1", "Design")])
    seen = study.codings.version("p1")
    study.codings.replace("p1", [Annotation("p1", "Record")], expected=seen)
    with pytest.raises(ConflictError):
        study.codings.replace("p1", [Annotation("p1", "Measure")], expected=seen)
    assert study.codings.get("p1") == {Annotation("p1", "Record")}


def test_rdf_with_its_own_iris_and_blank_nodes(study, write):
    file = write(
        "mine.ttl",
        RDF + ':one dcterms:identifier "p1" ; dcterms:title "One" ; ds:hasAnnotation :r, _:f .'
        ":r a dileo:Record, owl:NamedIndividual ; dileo:isPerformedIn _:f . "
        "_:f a dileo:FieldStudies .",
    )
    assert (study.import_files(file).annotations, study.import_files(file).changed) == (1, False)
    assert study.papers.list() == [Paper("p1", title="One")]
    assert links(study, "p1") == {("Record", "hasPerformed", "FieldStudies")}
    assert study.codings.all() == {"p1": study.codings.get("p1")}
    study.codings.add([Annotation("p1", "Record", "hasPerformed", "ExpertStudies")])
    assert len(study.query("SELECT ?i { ?i a dileo:Record }").rows) == 1


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        (":p ds:hasAnnotation :i . :i a dileo:Recrod .", "did you mean Record"),
        (":p ds:hasAnnotation :i . :i a :Record .", "did you mean <https://w3id.org/dileo"),
        (":p ds:hasAnnotation :i .", "has no class"),
        (":p ds:hasAnnotation :i . :i a dileo:Record ; dileo:hasPerformd :i .", "hasPerformed"),
        (':p a ds:Paper ; ds:year "soon" .', "year leads to an integer"),
        (':p a ds:Paper ; dcterms:title "A", "B" .', "only one title"),
        ("dileo:Record owl:disjointWith :Other .", "put it in the study's ontology file"),
        (":p ds:hasAnnotation :i . :i a dileo:Record, dileo:Design .", "cannot all hold"),
    ],
)
def test_faulty_rdf_is_refused_with_the_cause(study, write, statements, message):
    with pytest.raises(InvalidDataError, match=message) as refusal:
        study.import_files(write("bad.ttl", RDF + statements))
    assert refusal.value.problems[0].where.endswith("bad.ttl")
    assert study.papers.count() == 0


def test_a_syntax_error_names_its_line(study, write, dileo):
    file = write("cut.nq", "<urn:a> <urn:b> <urn:c> .\n<urn:a> <urn:b> ")
    assert "line 2" in dileo("-C", study.folder, "import", file, code=2).stderr


def test_commands_outside_a_study_say_so(tmp_path, dileo):
    assert "is not a study" in dileo("-C", tmp_path, "papers", code=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_init_overwrites_nothing(study, tmp_path, dileo):
    assert "already" in dileo("init", study.folder, code=2).stderr
    (tmp_path / "ontology.ttl").write_text("# mine")
    assert "in the way" in dileo("init", tmp_path, code=2).stderr
    assert (tmp_path / "ontology.ttl").read_text() == "# mine"


def test_a_study_of_a_later_format_is_refused(study):
    from dileo.model.vocabulary import DS

    study.workspace.db.record({DS.formatVersion: "99"})
    with pytest.raises(DileoError, match="upgrade dileo"):
        Study(study.folder).papers.list()


def test_an_individual_that_papers_share_outlives_one_of_them(study, write):
    papers = "".join(
        f":{id} ds:hasAnnotation :logs, :r{id} . :r{id} a dileo:Record ; dileo:hasPerformed :logs ."
        for id in "abc"
    )
    study.import_files(write("shared.ttl", f"{RDF} :logs a dileo:LogAnalysisStudies . {papers}"))
    study.codings.remove([Annotation("a", "LogAnalysisStudies")])
    study.papers.remove("b")
    assert study.codings.all() == {"a": {Annotation("a", "Record")}, "c": study.codings.get("c")}
    assert links(study, "c") == {("Record", "hasPerformed", "LogAnalysisStudies")}


def test_two_iris_never_become_one_paper_unasked(study, write):
    papers = "".join(f"<http://example.org/{name}#this> a ds:Paper . " for name in ("one", "two"))
    with pytest.raises(InvalidDataError, match="would be one paper"):
        study.import_files(write("papers.ttl", RDF + papers))


def test_a_doi_reaches_its_paper_and_a_coder_has_one_name(study, dileo):
    study.papers.add(Paper("p1", doi="10.1145/111"))
    dileo("-C", study.folder, "annotate", "10.1145/111", "Design", "--coder", "a")
    study.codings.add([Annotation("10.1145/111", "Record")], "A")
    study.codings.remove([Annotation("p1", "Design")], "A")
    assert study.papers.ids() == ["p1"]
    assert (
        study.codings.get("p1", "A") == study.codings.get("p1", "a") == {Annotation("p1", "Record")}
    )


def test_a_detached_individuals_links_do_not_come_back(study):
    study.codings.add([Annotation("p1", "Record", "hasPerformed", "FieldStudies")])
    study.updates.run("DELETE WHERE { ?paper ds:hasAnnotation <urn:dileo:paper:p1/Record> }")
    study.codings.add([Annotation("p1", "Record")])
    assert links(study, "p1") == set()


def test_a_carriage_return_pasted_into_a_title_ends_no_row(tmp_path):
    (tmp_path / "papers.csv").write_bytes(b"id,title,year\np1,One\r,2022\np2,Two,2019\n")
    study = Study.create(tmp_path / "study")
    study.import_files(tmp_path / "papers.csv")
    assert study.papers.list() == [Paper("p1", "One", 2022), Paper("p2", "Two", 2019)]


@pytest.mark.parametrize(
    ("name", "papers"),
    [("acl21_square_one", 461), ("cso_gold", 70), ("msr4sa", 151), ("nlg_humeval", 165)],
)
def test_published_studies_import_as_tidy_sheets(data, tmp_path, dileo, name, papers):
    folder = data / "studies" / name
    dileo("init", tmp_path, "--ontology", folder / "scheme.csv")
    done = dileo(
        "-C", tmp_path, "import", folder / "papers.csv", folder / "annotations.csv", "--json"
    )
    assert (done["papers"], done["problems"]) == (papers, [])


@pytest.mark.parametrize("rows", [[("paper", "class"), ("p", "Design")], [("title",), ("Maps",)]])
def test_comments_on_cells_are_not_dropped_in_silence(tmp_path, rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.active["A1"].comment = Comment("What this column is for", "a")
    workbook.active["A2"].comment = Comment("Ask Ann about this one", "a")
    workbook.save(tmp_path / "a.xlsx")
    [problem] = Study.create(tmp_path / "study").import_files(tmp_path / "a.xlsx").problems
    assert problem.message.startswith("comments on cells are not read (1)")
