"""Copies of a study, and what they hold."""

import shutil

from dileo import Study
from dileo.model.terms import DEFAULT
from dileo.model.vocabulary import PRIVATE_GRAPHS


def quads(study):
    """Every statement that is not the ontology's or the store's own."""
    db = study.workspace.db
    with db.session():
        graphs = [DEFAULT, *(graph for graph in db.graphs() if graph not in PRIVATE_GRAPHS)]
        ontology = db.ontology_triples()
        return {q for graph in graphs for q in db.quads(graph) if graph or q[:3] not in ontology}


def clone(study, folder):
    """It has no store, so it is worked out from the history alone."""
    return Study(shutil.copytree(study.folder, folder))


def change_files(study):
    return sorted(study.folder.glob("history/[0-9]*/*.rdfp*"))


def send(files, source, target):
    for file in files:
        copy = target.folder / file.relative_to(source.folder)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)


def sync(*studies):
    for source in studies:
        for target in studies:
            if target is not source:
                send(change_files(source), source, target)
