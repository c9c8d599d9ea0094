"""The `nsp_el` component for spaCy.

spaCy imports this module for every pipeline, by entry point, so it loads nothing heavy until a text comes.
"""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from nsp_el.errors import InputError, import_extra
from nsp_el.records.results import Document, LinkedText

import_extra("spacy", "spacy")
from spacy.language import Language  # noqa: E402
from spacy.tokens import Doc, Span  # noqa: E402
from spacy.util import filter_spans, load_config  # noqa: E402

if TYPE_CHECKING:
    from nsp_el.kb.store import KnowledgeBase
    from nsp_el.linking.linker import Linker

NIL = "NIL"  # as in spaCy's own entity linker
_SOURCES = ("auto", "detect", "ents")
_SAVED_KB, _SAVED_PROFILE = "kb.db", "profile"

# Plain records, so that they survive `DocBin` and `n_process`.
Doc.set_extension("nsp_el", default=None, force=True)
Span.set_extension("nsp_el", default=None, force=True)


@dataclass(kw_only=True, eq=False)
class LinkerComponent:
    """Fills `doc.ents` and `kb_id_`. `options` are keyword arguments of `Linker`."""

    kb: str | None
    profile: str | None
    source: str
    labels_discard: list[str]
    options: dict[str, Any]
    _linker: "Linker | None" = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.source not in _SOURCES:
            raise InputError(f"source must be one of {', '.join(_SOURCES)}, not {self.source!r}.")

    @property
    def linker(self) -> "Linker":
        """Made on first use, since `spacy.load` builds a component before telling it where its files are."""
        if self._linker is None:
            from nsp_el.linking.linker import Linker

            self._linker = Linker(self._open_kb(), profile=self.profile, **self.options)
        return self._linker

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """The linker batches across texts by itself, whatever `batch_size` is."""
        waiting, ahead = tee(docs)
        for doc, result in zip(waiting, self.linker.link_many(map(self._document, ahead)), strict=True):
            self._annotate(doc, result)
            yield doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Copy the KB and the profile, so that the saved pipeline can be moved. The model stays a name."""
        from nsp_el.files.outputs import explained
        from nsp_el.kb.store import copy_file

        folder = Path(path).resolve()
        kb, profile = folder / _SAVED_KB, folder / _SAVED_PROFILE
        with explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
            if self.kb and (source := self._open_kb()).path.resolve() != kb:
                copy_file(source, kb)
            if self.profile and Path(self.profile).resolve() != profile:
                shutil.copytree(self.profile, profile, dirs_exist_ok=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Use the saved copies, except for a setting that `spacy.load` was given another value for."""
        folder = Path(path).resolve()
        config = folder.parent / "config.cfg"
        saved = (
            load_config(config, interpolate=True)["components"].get(folder.name, {})
            if config.is_file()
            else {}
        )
        for setting, copy in (("kb", folder / _SAVED_KB), ("profile", folder / _SAVED_PROFILE)):
            if (value := getattr(self, setting)) and saved.get(setting, value) == value and copy.exists():
                setattr(self, setting, str(copy))
        self._linker = None
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_linker": None}  # Each process loads its own model.

    def _open_kb(self) -> "KnowledgeBase":
        from nsp_el.kb.store import KnowledgeBase

        return KnowledgeBase(self.kb, read_only=True) if self.kb else KnowledgeBase.starter()

    def _detects(self, doc: Doc) -> bool:
        return self.source == "detect" or (self.source == "auto" and not doc.has_annotation("ENT_IOB"))

    def _wanted(self, doc: Doc) -> list[Span]:
        return [ent for ent in doc.ents if ent.label_ not in self.labels_discard and ent.text]

    def _document(self, doc: Doc) -> Document:
        if self._detects(doc):
            return Document(doc.text)
        return Document(doc.text, tuple((ent.start_char, ent.end_char) for ent in self._wanted(doc)))

    def _annotate(self, doc: Doc, result: LinkedText) -> None:
        doc._.nsp_el = records = result.to_dict()["mentions"]
        if not self._detects(doc):
            by_span = {(record["start"], record["end"]): record for record in records}
            for ent in doc.ents:
                ent._.nsp_el = record = by_span.get((ent.start_char, ent.end_char))
                for token in ent:
                    token.ent_kb_id_ = (record and record["entity_id"]) or NIL
            return
        # A mention inside a token grows to cover it. Where two grow into each other, the longer stays.
        found: dict[Span, dict[str, Any]] = {}
        for record in records:
            label, kb_id = record["type"].partition("|")[0], record["entity_id"] or NIL
            span = doc.char_span(record["start"], record["end"], label, kb_id, alignment_mode="expand")
            if span and label not in self.labels_discard:
                found.setdefault(span, record)
        kept = filter_spans(found)
        for token in doc:
            token.ent_kb_id_ = token.ent_id_ = ""
        doc.set_ents(kept)
        for span in kept:
            span._.nsp_el = found[span]


@Language.factory(
    "nsp_el",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
    default_config={
        "kb": None,
        "model": None,
        "device": "auto",
        "preset": "default",
        "profile": None,
        "source": "auto",
        "labels_discard": [],
        "options": {},
    },
)
def make_component(
    nlp: Language,
    name: str,
    kb: str | None,
    model: str | None,
    device: str,
    preset: str,
    profile: str | None,
    source: str,
    labels_discard: list[str],
    options: dict[str, Any],
) -> LinkerComponent:
    """Make the component for `nlp.add_pipe("nsp_el", config={...})`, whose keys are these arguments.

    `kb` is a KB file, which is opened read-only; the default is the starter KB. `model`, `device`,
    `preset`, `profile` and any other `options` go to `Linker`. `source` is "ents" to link an earlier
    component's entities, "detect" to replace them with the linker's own, or "auto" to detect unless
    there are some. Entities with a label in `labels_discard` are not linked.

    `kb_id_` is "NIL" where nothing is linked, and `doc._.nsp_el` lists every mention's record, with its exact
    offsets. `nlp.to_disk` copies the KB and the profile into the pipeline's folder.
    """
    options = {"model": model, "device": device, "preset": preset, **options}
    return LinkerComponent(
        kb=kb, profile=profile, source=source, labels_discard=labels_discard, options=options
    )
