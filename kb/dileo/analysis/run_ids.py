"""Finding stored runs by what users call them."""

from dileo.core.store.database import Database
from dileo.model import terms
from dileo.model.errors import DileoError
from dileo.model.terms import Term
from dileo.model.vocabulary import RUNS, last_part


def run_iris(db: Database) -> list[Term]:
    """Newest first."""
    query = "SELECT ?run { ?run a ds:Run ; prov:endedAtTime ?time } ORDER BY DESC(?time)"
    return [run for (run,) in db.select(query) if run.startswith(RUNS)]


def run_iri(db: Database, id: str) -> Term:
    """The run with this id or IRI, or the "latest"."""
    runs = run_iris(db)
    if not runs:
        raise DileoError("the study has no run yet; make one with `dileo mine`")
    for run in runs:
        if id in ("latest", last_part(run), terms.value(run)):
            return run
    raise DileoError(f"the study has no run {id!r}; `dileo runs` lists them")
