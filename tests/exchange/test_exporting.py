import base64
import filecmp

import owlready2
import pytest
import rdflib
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dileo import Annotation, DileoError, Paper, Study
from dileo.model import terms
from dileo.model.vocabulary import DS, TYPE, paper_iri
from dileo_ontology import reasoner

SCHEME = "class,parent,label,definition\nfruit,,,\nGO:1,fruit,apple,\nfruit.pear,fruit,,\n"


def test_an_nq_export_restores_the_whole_study(demo, study, tmp_path):
    demo.export(tmp_path / "a.nq")
    study.import_files(tmp_path / "a.nq")
    study.export(tmp_path / "b.nq")
    assert filecmp.cmp(tmp_path / "a.nq", tmp_path / "b.nq", shallow=False)
    assert study.runs.list() == demo.runs.list()
    assert study.screening.flow() == demo.screening.flow()
    assert study.settings.description == demo.settings.description
    assert not study.import_files(tmp_path / "a.nq").changed


def test_an_export_brings_its_ontology_and_shapes(study, write, tmp_path):
    own = Study.create(tmp_path / "own", write("scheme.csv", SCHEME))
    own.codings.add([Annotation("p1", "GO:1")])
    (own.folder / "shapes").mkdir()
    (own.folder / "shapes" / "mine.ttl").write_text("# none yet")
    own.export(tmp_path / "own.nq")
    study.import_files(tmp_path / "own.nq")
    assert study.codings.all() == {"p1": {Annotation("p1", "GO:1")}}
    assert (study.folder / "shapes" / "mine.ttl").read_text() == "# none yet"
    assert study.validate(full=True).conforms


def test_an_export_cannot_write_outside_the_study(demo, study, tmp_path):
    demo.export(tmp_path / "a.nq")
    content = base64.b64encode(b"x").decode()
    with (tmp_path / "a.nq").open("a") as file:
        file.write(
            f'<urn:dileo:file:..%2Fout> <https://w3id.org/dileo/study#content> "{content}" '
            "<urn:dileo:graph:files> .\n"
        )
    with pytest.raises(DileoError, match="no place in a study"):
        study.import_files(tmp_path / "a.nq")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".rdf", ".jsonld", ".trig", ".xlsx", ".tsv"])
def test_every_format_imports_back(demo, study, tmp_path, suffix):
    demo.codings.add([Annotation(min(demo.codings.coded()), "Recommend", group="2")])
    demo.export(tmp_path / f"out{suffix}")
    study.import_files(tmp_path / f"out{suffix}")
    assert study.codings.all() == demo.codings.all()


def test_other_tools_understand_an_export(demo, tmp_path):
    demo.runs.mine(k=2)
    demo.export(tmp_path / "out.ttl")
    graph = rdflib.Graph().parse(tmp_path / "out.ttl")
    used = {*graph.predicates(), *graph.objects(None, rdflib.RDF.type)}
    undeclared = {term for term in used if (term, rdflib.RDF.type, None) not in graph}
    assert all(
        term in rdflib.OWL or "/22-rdf-" in term or term in rdflib.RDFS for term in undeclared
    )
    assert reasoner.first_inconsistent("", [graph.serialize(format="nt")]) is None
    performed = rdflib.URIRef("https://w3id.org/dileo/ontology#hasPerformed")
    coded = [a for paper in demo.codings.all().values() for a in paper]
    assert len(list(graph.subject_objects(performed))) == sum(
        a.property == "hasPerformed" for a in coded
    )


def test_an_export_never_replaces_the_ontology(study):
    with pytest.raises(DileoError, match="own files"):
        study.export(study.settings.ontology)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip),
    st.text(st.sampled_from('a"\\\n\r\t>}{ u0041\u2028\x00é%s$x'), min_size=1),
)
def test_any_text_stays_text(study, id, title):
    study.papers.add(Paper(id, title=title))
    assert study.papers.get(id).title == title
    query = "SELECT ?id { ?p dcterms:title $title ; dcterms:identifier ?id }"
    assert (id,) in study.query("# $title text\n" + query, title=title).rows


def test_an_old_export_does_not_mix_with_a_later_decision(study, tmp_path):
    study.papers.add(Paper("p1"))
    study.screening.decide("p1", "a", include=True)
    study.export(tmp_path / "old.nq")
    study.screening.decide("p1", "a", include=False)
    assert "keeps its own version" in study.import_files(tmp_path / "old.nq").problems[0].message
    assert study.screening.excluded() == {"p1"}


def test_the_backup_of_an_invalid_study_restores_as_it_was(study, write, tmp_path):
    own = Study.create(tmp_path / "own", write("scheme.csv", SCHEME))
    own.codings.add([Annotation("p1", "fruit.pear")])
    own.settings.ontology.write_text(SCHEME.replace("fruit.pear,fruit,,\n", ""))
    own.export(tmp_path / "own.nq")
    study.import_files(tmp_path / "own.nq")
    assert study.codings.all() == {"p1": {Annotation("p1", "fruit.pear")}}
    assert not study.validate().conforms


def test_notes_on_classes_and_control_characters_survive_export(demo, tmp_path):
    demo.updates.run('INSERT DATA { dileo:Record rdfs:comment "our\\frule" }')
    demo.export(tmp_path / "a.owl")
    assert (None, None, rdflib.Literal("our rule")) in rdflib.Graph().parse(
        tmp_path / "a.owl", format="xml"
    )
    demo.export(tmp_path / "a.nq")
    restored = Study.create(tmp_path / "restored")
    restored.import_files(tmp_path / "a.nq")
    assert restored.query("SELECT ?c { dileo:Record rdfs:comment ?c }").rows == [("our\frule",)]


def test_no_command_writes_over_the_settings_or_into_the_store(demo, dileo):
    settings = demo.settings.path.read_text()
    for file in (demo.settings.path, demo.folder / "history" / ".gitattributes"):
        refusal = dileo("-C", demo.folder, "validate", "--report", file, code=2)
        assert "the study's own files" in refusal.stderr
    assert (demo.settings.path.read_text(), demo.papers.count()) == (settings, 243)


def test_force_spares_the_scheme_in_every_command(tmp_path, write, dileo):
    study = Study.create(tmp_path / "own", write("scheme.csv", SCHEME))
    study.codings.add([Annotation("p1", "fruit.pear")])
    study.history.tag("first")
    scheme = study.settings.ontology
    for command in (
        ("screen", "sheet", scheme),
        ("coders", "diff", "--sheet", scheme),
        ("export", scheme, "--as-of", "first"),
    ):
        assert "own files" in dileo("-C", study.folder, *command, "--force", code=2).stderr
    assert scheme.read_text() == SCHEME


def test_a_command_that_reads_the_study_twice_reports_its_change(tmp_path, dileo):
    folder = Study.create(tmp_path / "study").folder
    assert "Amend the protocol" in dileo("-C", folder, "protocol", "include", "Tested").stderr


def test_a_private_backup_stays_private(demo, tmp_path):
    (backup := tmp_path / "papers.ris").touch(0o600)
    demo.export(backup)
    assert (backup.stat().st_mode & 0o777, "TY  -" in backup.read_text()) == (0o600, True)


def test_owlready2_reads_the_classes_in_an_export(demo, tmp_path):
    demo.export(tmp_path / "out.nt")
    world = owlready2.World()
    with (tmp_path / "out.nt").open("rb") as file:
        world.get_ontology("urn:export").load(fileobj=file, format="ntriples")
    assert list(world["https://w3id.org/dileo/ontology#Record"].instances())


def test_an_export_of_the_included_leaves_out_all_that_removing_the_others_would(
    study, write, tmp_path
):
    study.codings.add([(p, "Design") for p in ("in", "out", "out/2", "outer", "lends", "shares")])
    study.codings.add([("out", "Record"), ("in", "Record")], "ann")
    kind = f"<{study.ontology.class_named['Compare'].iri}>"
    [lent] = (
        o
        for _, p, o, _ in study.workspace.db.describe([paper_iri("lends")])
        if p == DS.hasAnnotation
    )
    held = [("in", lent), ("shares", "<urn:x:own>"), ("shares", "<urn:x:both>")]
    held += [("outer", "<urn:x:both>")]
    said = [(paper_iri(paper), DS.hasAnnotation, node) for paper, node in held]
    said += [(node, TYPE, kind) for node in ("<urn:x:own>", "<urn:x:both>")]
    study.import_files(write("more.nt", terms.lines(said)))
    left_out = ("out", "out/2", "lends", "shares")
    for paper in study.papers.ids():
        study.screening.decide(paper, "ann", paper not in left_out)
    study.export(tmp_path / "included.nq", included=True)
    study.papers.remove(*left_out)
    study.export(tmp_path / "rest.nq")
    text = (tmp_path / "included.nq").read_text(encoding="utf-8")
    assert "urn:x:both" in text
    assert "urn:x:own" not in text
    assert filecmp.cmp(tmp_path / "included.nq", tmp_path / "rest.nq", shallow=False)
