"""The W3C Reconciliation Service API 0.2, which OpenRefine speaks."""

from itertools import islice
from typing import Annotated, Any
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Request
from fastapi import Query as Parameter
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter, ValidationError

from nsp_el.server.bodies import MAX_NAME, explain, parse_json
from nsp_el.server.entity_pages import VIEW_TEMPLATE
from nsp_el.server.gate import key_prefix
from nsp_el.server.matching import ID_PROPERTY, Query, reconcile_all, summarise
from nsp_el.server.service import Served, Service, named_type, type_names

router = APIRouter(prefix="/reconcile")

# OpenRefine waits 60 s, and a name whose namesakes all go to the model can take over a second.
BATCH_SIZE = 10
MOST_QUERIES = 50  # a client need not keep to the advertised size
_SUGGESTIONS = 10
_SAMPLED = 500  # entities whose properties are suggested
_QUERIES = TypeAdapter(dict[str, Query])
_PROPERTIES = [
    {"id": "context", "name": "context 上下文", "description": "Any words that tell namesakes apart"},
    {"id": ID_PROPERTY, "name": "id 编号", "description": "The entity's id in the KB"},
]
_FORM = {"type": "object", "required": ["queries"], "properties": {"queries": {"type": "string"}}}
Prefix = Annotated[str, Parameter(max_length=MAX_NAME)]
Cursor = Annotated[int, Parameter(ge=0, le=1000)]


@router.get("")
async def manifest(request: Request, service: Served, queries: str | None = None) -> dict[str, Any]:
    """The reconciliation service's manifest, or with `queries`, their results."""
    if queries is not None:
        return await _reconcile(queries.encode(), service)
    site = f"{request.url.scheme}://{request.url.netloc}"
    base = site + key_prefix(service.access.token if request.scope.get("root_path") else None)
    view = base + VIEW_TEMPLATE
    described: dict[str, Any] = {
        "versions": ["0.2"],
        "name": f"nsp-el ({service.kb_name if request.state.admitted else 'needs a token'})",
        "serviceVersion": request.app.version,
        "identifierSpace": f"{site}/entity?id=",
        "schemaSpace": "https://schema.org/Thing",
        "defaultTypes": [],
        "batchSize": BATCH_SIZE,
        "view": {"url": view},
        "preview": {"url": view, "width": 400, "height": 160},
        "suggest": {
            kind: {"service_url": base, "service_path": f"/reconcile/suggest/{kind}"}
            for kind in ("entity", "type", "property")
        },
    }
    if service.access.token and base == site:
        described["authentication"] = {"type": "apiKey", "in": "header", "name": "Authorization"}
    return described


@router.post(
    "", openapi_extra={"requestBody": {"content": {"application/x-www-form-urlencoded": {"schema": _FORM}}}}
)
async def reconcile(request: Request, service: Served) -> dict[str, Any]:
    """Match a batch of names, sent as JSON in the form field `queries`."""
    # Latin-1 maps bytes to characters one to one, so the JSON parser sees the bytes that were sent.
    fields = parse_qs((await request.body()).decode("latin-1"), encoding="latin-1")
    if "queries" not in fields:
        raise HTTPException(422, "Send a URL-encoded form with the field `queries`.")
    return await _reconcile(fields["queries"][0].encode("latin-1"), service)


@router.get("/suggest/entity")
def suggest_entity(service: Served, prefix: Prefix = "", cursor: Cursor = 0) -> dict[str, Any]:
    """Entities for what has been typed so far."""
    found = service.search(prefix, cursor + _SUGGESTIONS)[cursor:]
    return {"result": [{**summarise(e), "notable": list(map(named_type, type_names(e)))} for e in found]}


@router.get("/suggest/type")
def suggest_type(service: Served, prefix: Prefix = "", cursor: Cursor = 0) -> dict[str, Any]:
    """The KB's types that hold what has been typed, commonest first."""
    types = map(named_type, service.stats()["types"])
    return {"result": [t for t in types if prefix.casefold() in t["name"].casefold()][cursor:][:_SUGGESTIONS]}


@router.get("/suggest/property")
def suggest_property(service: Served, prefix: Prefix = "", cursor: Cursor = 0) -> dict[str, Any]:
    """What has been typed, the KB's properties that hold it, `id`, and `context`, which suits any column.

    OpenRefine takes the suggestion that is picked, so a column's own name has to be among them.
    """
    typed = prefix.strip()
    stated = (
        name for entity in islice(service.kb, _SAMPLED) for name, _ in (*entity.facts, *entity.relations)
    )
    names = [typed, *(name for name in stated if typed.casefold() in name.casefold())]
    fixed = {one["id"]: one for one in _PROPERTIES}
    found = {name: fixed.get(name, {"id": name, "name": name}) for name in (*filter(None, names), *fixed)}
    return {"result": list(found.values())[cursor:][:_SUGGESTIONS]}


async def _reconcile(data: bytes, service: Service) -> dict[str, Any]:
    try:
        queries = _QUERIES.validate_python(parse_json(data, "`queries`"))
    except ValidationError as error:
        raise HTTPException(422, f"`queries` is not a batch of queries. {explain(error.errors())}") from error
    if len(queries) > MOST_QUERIES:
        raise HTTPException(413, f"A batch holds at most {MOST_QUERIES} queries, not {len(queries):,}.")
    # Not in the model's queue, where one long article could outlast OpenRefine's patience.
    results = await run_in_threadpool(reconcile_all, service.linker.names, list(queries.values()))
    return {key: {"result": result} for key, result in zip(queries, results, strict=True)}
