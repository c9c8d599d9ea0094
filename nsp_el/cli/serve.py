"""`nsp-el serve`: the JSON API, the reconciliation service and the page."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from nsp_el.cli.options import combine, encoding_option, linker_options, open_kb, with_types_read
from nsp_el.errors import import_extra
from nsp_el.server.settings import OPENREFINE_ORIGINS, Access, Limits

_LIMITS = {
    "body": "Bytes in a request's body.",
    "text": "Characters in a text.",
    "mentions": "Mentions given with a text.",
    "labels": "Labels to classify among.",
    "queue": "Requests that may wait for the model.",
}
limit_options = combine(
    *(
        click.option(f"--max-{name}", default=getattr(Limits(), name), show_default=True, help=text)
        for name, text in _LIMITS.items()
    )
)


@click.command()
@linker_options
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves other machines too.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@click.option("--token", envvar="NSP_EL_TOKEN", show_envvar=True, help="Serve only those who send this.")
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="URL",
    help="A website that may call a server with no token, besides a local OpenRefine. Repeat it for more.",
)
@limit_options
@encoding_option
def serve(
    kb: Path | None,
    host: str,
    port: int,
    token: str | None,
    origins: tuple[str, ...],
    encoding: str,
    **options: Any,
) -> None:
    """Serve a page for trying and correcting links, a JSON API, and reconciliation for OpenRefine.

    A refusal is {"detail": "the reason"}. Its status is 413 for a body past --max-body, or over 50
    queries from OpenRefine; 408 for 30 seconds of silence in a body; 503 for a full queue or an
    unreadable KB; 401 for a missing token; and 403 for a website that is not allowed. It is 422 for a
    malformed request, for one past the other limits, and for over 200 characters in a label,
    description, template or search.

    On SIGTERM or Ctrl+C, it takes up to 20 seconds to answer the requests that it has.
    """
    limits = Limits(**{name: options.pop(f"max_{name}") for name in _LIMITS})
    access = Access(token=token, origins=(*OPENREFINE_ORIGINS, *(o.rstrip("/").lower() for o in origins)))
    for module in ("fastapi", "uvicorn"):
        import_extra(module, "serve")
    from nsp_el.linking.linker import Linker
    from nsp_el.server.app import create_app
    from nsp_el.server.gate import is_loopback, key_prefix
    from nsp_el.server.listening import bind, listen, make_server, url_of

    with bind(host, port) as listener:
        options = with_types_read(options)
        linker = Linker(open_kb(kb), **options)
        linker.link("李娜在北京")  # What loads on first use should not keep the first client waiting.
        types = list(options["types"] or ())
        server = make_server(create_app(linker, limits=limits, access=access, types=types))
        listen(listener)
        url = url_of(listener)
        click.echo(f"Serving on {url}", err=True)
        click.echo(f"For OpenRefine: {url}{key_prefix(token and 'TOKEN')}/reconcile", err=True)
        if not token and not is_loopback(listener.getsockname()[0]):
            click.echo("Warning: anyone who can reach this machine can read the KB. See --token.", err=True)
        with suppress(KeyboardInterrupt):  # uvicorn raises it again once it has answered everyone
            server.run([listener])
