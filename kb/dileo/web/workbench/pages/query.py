"""A SPARQL editor on the study's endpoint, with the shipped queries."""

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get, post
from dileo_queries import shipped


def editor(visit: Visit) -> Response:
    queries = shipped()
    name = visit.value("name") or next(n for n, query in queries.items() if not query.parameters)
    if name not in queries:
        raise DileoError(f"there is no query named {name}")
    query = queries[name]
    given = {key: value for key in query.parameters if (value := visit.value(f"${key}"))}
    text, wanted = "", None
    try:
        text = visit.study.queries.text(name, **given)
    except DileoError as error:
        wanted = error
    return visit.page(
        "query.html",
        queries=queries,
        query=query,
        given=given,
        text=text,
        wanted=wanted,
        prefixes=visit.study.queries.prefixes(),
    )


def update(visit: Visit) -> Response:
    """The endpoint answers an update as programs expect; this says the same in words."""
    study, seconds = visit.study, visit.request.app.state.query_seconds
    before = study.revision()
    warnings = study.updates.run(
        visit.value("update"), coder=visit.signed_in_coder, seconds=seconds
    )
    return visit.page("query_updated.html", changed=study.revision() != before, warnings=warnings)


routes = [get("/query", editor, Who.CODERS), post("/query/update", update, Who.CODERS)]
