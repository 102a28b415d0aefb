import click

from dileo.cli import output


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="On any but loopback, reading needs a token too.")
@click.option("--coder", "coders", metavar="NAME", multiple=True, help="Give a coder a blind link.")
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    default=30,
    help="Seconds after which a query is stopped.",
)
@output.json_option
def command(port: int, host: str, coders: tuple[str, ...], time_limit: float) -> None:
    """Serve the workbench, and SPARQL at /sparql.

    Links outlast a restart. DILEO_TOKEN sets the owner's token. Once a coder has
    a link, reading needs a token too.
    """
    import socket
    from urllib.parse import quote

    from dileo.model.addresses import is_loopback
    from dileo.web.app import create_app
    from dileo.web.running import listen, run

    study = output.current_study()
    study.papers.count()  # a study that does not open is reported now
    listener = listen(host, port)
    address, port = listener.getsockname()[:2]
    given = {coder: study.team.invite(coder) for coder in coders}
    others = {coder: own for coder, own in study.team.tokens().items() if own not in given.values()}
    token = study.team.owner_token()
    app = create_app(study, loopback=is_loopback(address), query_seconds=time_limit)
    name = socket.gethostname() if address in ("0.0.0.0", "::") else host
    url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    link = f"{url}/?token={quote(token)}"
    links = {coder: f"{url}/?token={own}" for coder, own in (given | others).items()}
    lines = [f"Workbench: {link}", *(f"For {coder}: {own}" for coder, own in links.items())]
    if links and study.team.is_blind():
        lines.append("Coders are blind. The Team page hands screening's outcome over to them.")
    output.result(
        {
            "url": url,
            "token": token,
            "link": link,
            "sparql": f"{url}/sparql",
            "coders": links,
        },
        "\n".join([*lines, f"SPARQL: {url}/sparql", "Press Ctrl-C to stop."]),
    )
    run(app, listener, study.queries.stop)
