"""A SPARQL editor on the study's endpoint, with the shipped queries."""

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get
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
        wanted = str(error)
    return visit.page("query.html", queries=queries, query=query, text=text, wanted=wanted)


routes = [get("/query", editor, Who.CODERS)]
