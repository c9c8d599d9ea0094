"""Linking on Ray Data: an actor for `map_batches`, and an ordered stream through a pool of them."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nsp_el.errors import InputError, NspElError, import_extra
from nsp_el.files.documents import parse_document
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.results import Document

if TYPE_CHECKING:
    from nsp_el.linking.linker import Linker

ray, pa = import_extra("ray", "ray"), import_extra("pyarrow", "ray")

# The driver holds one round of input at a time. Each round starts its actors afresh, so rounds are long.
_ROUND_BATCHES_PER_WORKER = 500


class LinkActor:
    """A class for `Dataset.map_batches`. Each actor has one model, and opens the KB read-only.

    It reads the texts in `column` and any spans in `mentions`, and writes its answers to `mentions`.
    `options` are keyword arguments of `Linker`. Ray keeps the rows' order only if its `preserve_order`
    is set.

        ray.data.read_parquet("/data/news").map_batches(
            LinkActor,
            fn_constructor_kwargs={"kb": "/data/my.db", "column": "body"},
            compute=ray.data.ActorPoolStrategy(size=8),
            batch_format="pyarrow",
            batch_size=64,
        )
    """

    def __init__(
        self, kb: str | Path | None = None, *, column: str = "text", prompts: bool = False, **options: Any
    ) -> None:
        self._kb, self._column, self._prompts, self._options = kb, column, prompts, options
        self._linker: Linker | None = None

    def __call__(self, batch: Any) -> Any:
        """Any of Ray's batch formats in, an Arrow table out."""
        table = pa.table(batch)
        if self._column not in table.column_names:
            raise InputError(f"There is no column {self._column!r}, only: {', '.join(table.column_names)}.")
        spans = [None] * len(table)
        if "mentions" in table.column_names:
            spans, table = table["mentions"].to_pylist(), table.drop_columns("mentions")
        documents = [
            parse_document({"text": "" if text is None else text, "mentions": given}, f"The row {text!r:.40}")
            for text, given in zip(table[self._column].to_pylist(), spans, strict=True)
        ]
        results = self._loaded().link_many(documents)
        mentions = [result.to_dict(prompts=self._prompts)["mentions"] for result in results]
        return table.append_column("mentions", pa.array(mentions, _mentions_type(self._prompts)))

    def _loaded(self) -> "Linker":
        # An error in a constructor reaches the driver only as a dead actor, so loading waits until here.
        if self._linker is None:
            from nsp_el.linking.linker import Linker

            kb = KnowledgeBase(self._kb, read_only=True) if self._kb else KnowledgeBase.starter()
            self._linker = Linker(kb, **self._options)
        return self._linker


class _PoolActor(LinkActor):
    """Whole documents in and whole answers out, pickled, as Arrow would force one type on each key."""

    def __init__(self, *, explain: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self._explain = explain

    def __call__(self, batch: Any) -> Any:
        results = self._loaded().link_many(map(pickle.loads, batch["document"].to_pylist()))
        records = (result.to_dict(prompts=self._prompts, explain=self._explain) for result in results)
        return pa.table({"mentions": [pickle.dumps(record["mentions"]) for record in records]})


@dataclass(frozen=True, slots=True, kw_only=True)
class ActorPool:
    """`cpus` and `gpus` are for each worker. `batch_size` texts are done again when a worker dies."""

    workers: int
    cpus: int
    gpus: float
    batch_size: int

    def link(self, documents: Iterable[Document], **options: Any) -> Iterator[dict[str, Any]]:
        """One output record for each document, in order. `options` are those of `LinkActor`, and `explain`.

        This returns once a worker has answered, so that a wrong model fails before a file is touched.
        """
        if self.gpus and not ray.cluster_resources().get("GPU"):  # Ray would wait for one for ever.
            raise InputError("Ray has no GPU to give. Pass --device cpu, and no --gpus-per-worker.")
        records = self._records(iter(documents), {name: _placed(name, v) for name, v in options.items()})
        return chain(list(islice(records, 1)), records)

    def _records(self, documents: Iterator[Document], options: dict[str, Any]) -> Iterator[dict[str, Any]]:
        while some := list(islice(documents, _ROUND_BATCHES_PER_WORKER * self.workers * self.batch_size)):
            try:
                for document, mentions in zip(some, self._mentions(some, options), strict=True):
                    yield {**document.extra, "text": document.text, "mentions": mentions}
            except ray.exceptions.RayError as error:
                raise NspElError(f"A Ray worker failed: {_reason(error)}") from error

    def _mentions(self, documents: list[Document], options: dict[str, Any]) -> Iterator[Any]:
        starts = range(0, len(documents), self.batch_size)
        dataset = ray.data.from_arrow([_block(documents[n : n + self.batch_size]) for n in starts])
        dataset.context.execution_options.preserve_order = True
        dataset.context.enable_progress_bars = False
        linked = dataset.map_batches(
            _PoolActor,
            fn_constructor_kwargs=options,
            batch_format="pyarrow",
            batch_size=self.batch_size,
            compute=ray.data.ActorPoolStrategy(size=min(self.workers, len(starts))),
            num_cpus=self.cpus,
            num_gpus=self.gpus,
        )
        for table in linked.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            yield from map(pickle.loads, table["mentions"].to_pylist())


def _placed(name: str, value: Any) -> Any:
    """A cluster's workers do not start in the driver's folder, so paths are made absolute."""
    is_path = isinstance(value, Path) or (name == "model" and value and Path(value).is_dir())
    return Path(value).absolute() if is_path else value


def _block(documents: list[Document]) -> Any:
    return pa.table({"document": list(map(pickle.dumps, documents))})


def _mentions_type(prompts: bool) -> Any:
    """Stated, because a batch with no mention, or only NILs, would otherwise get a type of its own."""
    text, number = pa.string(), pa.float64()
    candidate = {"entity_id": text, "name": text, "description": text, "score": number}
    if prompts:
        candidate["prompt"] = pa.list_(text)
    mention = {
        **dict.fromkeys(("start", "end"), pa.int64()),
        **dict.fromkeys(("text", "entity_id", "name", "type"), text),
        "confidence": number,
        "candidates": pa.list_(pa.struct(candidate)),
    }
    return pa.list_(pa.struct(mention))


def _reason(error: Exception) -> str:
    """Ray's message is the worker's traceback. Ours is the line that names the cause."""
    lines = str(error).strip().splitlines()
    ours = (line.partition(": ")[2] for line in lines if line.startswith("nsp_el."))
    return next(ours, lines[-1])
