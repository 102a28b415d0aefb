"""The ontologies under which changes were valid, so that a new copy can tell what an edit did."""

import contextlib
from collections.abc import Collection

from dileo.core.history import patch
from dileo.core.history.log import Log
from dileo.core.history.patch import DamagedError, Header, Patch
from dileo.model import files
from dileo.model.terms import DEFAULT, Triple


def save(log: Log, triples: Collection[Triple]) -> str:
    """Returns the id for a change's header. Like a change's file, this one is never edited."""
    rows = Patch(added=[(*triple, DEFAULT) for triple in sorted(triples)])
    id, content = patch.encode(Header("-", "dileo", "The ontology"), rows)
    suffix = ".rdfp.gz" if patch.is_compressed(content) else ".rdfp"
    if not (path := log.folder / "ontologies" / f"{id}{suffix}").exists():
        files.write_bytes(path, content, edit=True)
    return id


def before(log: Log, present: Collection[Triple]) -> set[Triple]:
    """The newest one other than `present`; none if its file is late."""
    headers = reversed(log.timeline().headers.values())
    for id in dict.fromkeys(header.ontology for header in headers if header.ontology):
        triples = set()
        with contextlib.suppress(StopIteration, OSError, DamagedError):
            content = next(
                f for f in log.folder.glob("ontologies/*") if f.name.startswith(id)
            ).read_bytes()
            patch.verify(id, content)
            triples = {quad[:3] for quad in patch.read_patch(content).added}
        if triples != set(present):
            return triples
    return set()
