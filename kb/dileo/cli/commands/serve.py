import os

import click

from dileo.cli import output


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="On any but loopback, reading needs a token too.")
@click.option("--coder", "coders", metavar="NAME", multiple=True, help="Print a link for a coder.")
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=30,
    help="Seconds after which a query is stopped.",
)
@output.json_option
def command(port: int, host: str, coders: tuple[str, ...], time_limit: float) -> None:
    """Serve the workbench, and SPARQL at /sparql.

    The token is new at each start, unless DILEO_TOKEN gives one.
    """
    import socket
    from urllib.parse import quote

    from dileo.web.access import Tokens, is_loopback
    from dileo.web.app import create_app
    from dileo.web.running import listen, run

    study = output.current_study()
    study.papers.count()  # a study that does not open is reported now
    listener = listen(host, port)
    address, port = listener.getsockname()[:2]
    tokens = Tokens(os.environ.get("DILEO_TOKEN"), coders)
    app = create_app(study, tokens, open_reads=is_loopback(address), query_seconds=time_limit)
    name = socket.gethostname() if address in ("0.0.0.0", "::") else host
    url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    link = f"{url}/?token={quote(tokens.owner)}"
    links = {coder: f"{url}/?token={token}" for coder, token in tokens.coders.items()}
    lines = [f"Workbench: {link}", *(f"For {coder}: {own}" for coder, own in links.items())]
    output.result(
        {
            "url": url,
            "token": tokens.owner,
            "link": link,
            "sparql": f"{url}/sparql",
            "coders": links,
        },
        "\n".join([*lines, f"SPARQL: {url}/sparql", "Press Ctrl-C to stop."]),
    )
    run(app, listener, study.queries.stop)
