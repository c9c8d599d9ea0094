"""An entity as a web page: OpenRefine's preview, and where its matched cells lead."""

from html import escape
from urllib.parse import quote, unquote, unquote_plus

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from nsp_el.server.pages import plain_page
from nsp_el.server.service import Served, Service

router = APIRouter(include_in_schema=False)

# OpenRefine fills in an id with encodeURI, which leaves + & and # as they are. A browser keeps what follows
# a # to itself, so the last word shows whether the id has arrived whole: C# must not open C.
_END = "&end"
VIEW_TEMPLATE = "/view?id={{id}}" + _END


@router.get("/view")
def view(request: Request, service: Served) -> HTMLResponse:
    written = _written_id(request)
    if written.endswith(_END):
        return _card(service, written.removesuffix(_END))
    return plain_page(
        "No preview",
        "<p>This entity's id holds a #, which a preview cannot send. Click the entity's name to open it.</p>"
        '<script type="module" src="static/whole-id.js"></script>',
    )


@router.get("/entity")
def entity_card(request: Request, service: Served) -> HTMLResponse:
    """An id's address in the manifest's `identifierSpace`."""
    return _card(service, _written_id(request))


def _written_id(request: Request) -> str:
    return request.scope["query_string"].decode(errors="replace").removeprefix("id=")


def _card(service: Service, written: str) -> HTMLResponse:
    """A + is itself in OpenRefine's links, and a space where the id was encoded as in a form."""
    entity_id = unquote(written) if unquote(written) in service.kb else unquote_plus(written)
    entity, answer = service.entity(entity_id), service.describe(entity_id)
    names = answer.get("names", {})

    def link(other: str) -> str:
        if other not in names:
            return f"{escape(other)} (not in the KB)"
        return f'<a href="view?id={quote(other, safe="")}{escape(_END)}">{escape(names[other])}</a>'

    rows = [
        ("Part of", entity.parent and link(entity.parent)),
        ("Also called", escape("、".join(entity.aliases))),
        *((predicate, escape(value)) for predicate, value in entity.facts),
        *((relation, link(other)) for relation, other in entity.relations),
        ("Its parts", "、".join(map(link, answer.get("children", ()))) + "…" * ("more_children" in answer)),
        ("Examples", "<br>".join(map(escape, entity.examples))),
    ]
    return plain_page(
        entity.name,
        f'<p class="muted">{escape(entity.id)} {escape(entity.type)}</p>'
        + "".join(f'<p lang="zh">{escape(line)}</p>' for line in (entity.description, entity.summary) if line)
        + '<dl lang="zh" class="facts">'
        + "".join(f"<dt>{escape(label)}</dt><dd>{html}</dd>" for label, html in rows if html)
        + "</dl>",
    )
