"""Copies of a study, and what they hold."""

import shutil

from dileo import Study
from dileo.model import files
from dileo.model.terms import DEFAULT


def quads(study):
    """Every statement that is not the ontology's or the store's own."""
    db = study.workspace.db
    with db.session():
        graphs = [DEFAULT, *db.graphs()]
        ontology = db.ontology_triples()
        return {q for graph in graphs for q in db.quads(graph) if graph or q[:3] not in ontology}


def clone(study, folder):
    """It has no store, so it is worked out from the history alone."""
    return Study(shutil.copytree(study.folder, folder))


def with_caches(folder, target):
    """A copy that has this computer's store and caches as they stand, and so nothing to rebuild."""
    for each in (target, files.study_cache(target)):
        shutil.rmtree(each, ignore_errors=True)
    shutil.copytree(folder, target)
    if files.study_cache(folder).exists():
        skipped = shutil.ignore_patterns("study-path", "snapshots")
        shutil.copytree(files.study_cache(folder), files.study_cache(target), ignore=skipped)
    return Study(target)


def change_files(study):
    return sorted(study.folder.glob("history/[0-9]*/*.rdfp*"))


def send(sent, source, target):
    for file in sent:
        copy = target.folder / file.relative_to(source.folder)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)


def sync(*studies):
    for source in studies:
        for target in studies:
            if target is not source:
                send(change_files(source), source, target)
