"""The JSON API. Each route's docstring is its text in OpenAPI."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from nsp_el.files.documents import parse_document
from nsp_el.ranking.table import SIGNALS
from nsp_el.ranking.weights import BIAS, RIVALS
from nsp_el.records.results import Document
from nsp_el.rendering.highlight import HUES
from nsp_el.server.answers import EntityAnswer, LinkAnswer, SearchAnswer, entity_record
from nsp_el.server.bodies import MAX_NAME, ClassifyRequest, Json, JsonRoute, LinkRequest
from nsp_el.server.service import Served, Service, named_type
from nsp_el.tasks.classify import Classifier
from nsp_el.tasks.labels import check_distinct
from nsp_el.tasks.results import Choice

router = APIRouter(route_class=JsonRoute)

_MEANINGS = {
    **{signal.name: signal.meaning for signal in SIGNALS},
    BIAS: "The starting point, before any evidence",
    RIVALS: "How well the other candidates fit",
}


@dataclass(frozen=True, slots=True)
class _Classification:
    """Requests that ask the same question are equal, and so share a batch."""

    service: Service
    labels: tuple[tuple[str, str], ...]
    template: str | None

    def __call__(self, documents: list[Document]) -> Iterator[Choice]:
        scorer, preset = self.service.linker.scorer, self.service.linker.preset
        classifier = Classifier(dict(self.labels), scorer=scorer, preset=preset, template=self.template)
        return classifier.classify_many(document.text for document in documents)


@router.post("/link", response_model=LinkAnswer)
async def link(
    body: LinkRequest, request: Request, service: Served, prompts: bool = False, explain: bool = False
) -> Json:
    """Link one input record. prompts=true adds the two segments that the model read for each candidate.

    explain=true adds each signal's contribution, which name matched and how, and whether NSP was asked.
    """
    service.limits.check("text", len(body.text), "characters")
    document = parse_document(body.model_dump(), "body")
    service.limits.check("mentions", len(document.spans or ()), "mentions")
    [result] = await service.batcher.run(request, service.linker.link_many, [document])
    return Json(result.to_dict(prompts=prompts, explain=explain))


@router.post("/classify", response_model=Choice)
async def classify(body: ClassifyRequest, request: Request, service: Served) -> Json:
    """Give a text one of the labels."""
    service.limits.check("text", len(body.text), "characters")
    service.limits.check("labels", len(body.labels), "labels")
    described = body.labels if isinstance(body.labels, dict) else {}
    labels = tuple((name, described.get(name, "")) for name in check_distinct(body.labels))
    work = _Classification(service, labels, body.template)
    [choice] = await service.batcher.run(request, work, [Document(body.text)])
    return Json(choice.to_dict())


@router.get("/kb/search", response_model=SearchAnswer)
def search(
    q: Annotated[str, Query(max_length=MAX_NAME)],
    service: Served,
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
) -> dict[str, Any]:
    """Find entities: exact names first, then near ones, then the one with this id."""
    return {"entities": list(map(entity_record, service.search(q, limit)))}


@router.get("/kb/entity", response_model=EntityAnswer)
def entity(id: str, service: Served) -> dict[str, Any]:
    """One entity with its children and the names of its relatives, or 404."""
    return service.describe(id)


@router.get("/health")
def health(service: Served) -> dict[str, Any]:
    """200 while the KB can be read, with the number of requests that wait. It needs no token."""
    service.kb.get("")
    return {"status": "ok", "waiting": service.batcher.waiting}


@router.get("/info")
def info(service: Served) -> dict[str, Any]:
    """The KB's name, size and types, what each signal means, and the server's limits.

    `kb_key` differs between KBs, even those of one name.
    """
    stats = service.stats()
    return {
        "kb": service.kb_name,
        "kb_key": service.kb_key,
        "entities": stats["entities"],
        "preset": service.linker.preset,
        "types": [named_type(name) for name in dict.fromkeys([*service.types, *stats["types"]])],
        "hues": HUES,
        "signals": _MEANINGS,
        "limits": asdict(service.limits),
    }
