"""Entity linking and word-sense disambiguation for Chinese text."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nsp_el.checking.findings import Finding as Finding
    from nsp_el.checking.findings import check_kb as check_kb
    from nsp_el.checking.sheet import merge_reviewed as merge_reviewed
    from nsp_el.checking.sheet import write_findings as write_findings
    from nsp_el.detection.detector import Detector as Detector
    from nsp_el.errors import InputError as InputError
    from nsp_el.errors import KnowledgeBaseError as KnowledgeBaseError
    from nsp_el.errors import ModelError as ModelError
    from nsp_el.errors import NspElError as NspElError
    from nsp_el.evaluation.evaluate import evaluate as evaluate
    from nsp_el.evaluation.names import evaluate_names as evaluate_names
    from nsp_el.files.inputs import read_texts as read_texts
    from nsp_el.files.labelled import GoldMention as GoldMention
    from nsp_el.files.labelled import LabelledText as LabelledText
    from nsp_el.files.labelled import read_labelled as read_labelled
    from nsp_el.fitting.fit import fit as fit
    from nsp_el.fitting.names import learn_names as learn_names
    from nsp_el.growing.discovering import discover_entities as discover_entities
    from nsp_el.growing.fetching import fetch_entities as fetch_entities
    from nsp_el.growing.missing import find_missing as find_missing
    from nsp_el.growing.missing import write_missing as write_missing
    from nsp_el.kb.exporting import export_file as export_file
    from nsp_el.kb.importing import import_file as import_file
    from nsp_el.kb.starter_copy import copy_starter as copy_starter
    from nsp_el.kb.store import KnowledgeBase as KnowledgeBase
    from nsp_el.linking.linker import Linker as Linker
    from nsp_el.linking.pipeline import CandidateRetriever as CandidateRetriever
    from nsp_el.linking.pipeline import SpanDetector as SpanDetector
    from nsp_el.linking.preparing import prepare_vectors as prepare_vectors
    from nsp_el.names.labelled import LabelledName as LabelledName
    from nsp_el.names.matcher import NameMatcher as NameMatcher
    from nsp_el.names.results import MatchedName as MatchedName
    from nsp_el.ranking.table import Signal as Signal
    from nsp_el.records.document import CandidateRecord as CandidateRecord
    from nsp_el.records.document import DocumentRecord as DocumentRecord
    from nsp_el.records.document import MentionRecord as MentionRecord
    from nsp_el.records.entity import Entity as Entity
    from nsp_el.records.entity import Match as Match
    from nsp_el.records.results import Candidate as Candidate
    from nsp_el.records.results import Document as Document
    from nsp_el.records.results import LinkedText as LinkedText
    from nsp_el.records.results import Mention as Mention
    from nsp_el.reporting.graph import EntityGraph as EntityGraph
    from nsp_el.reporting.subjects import find_subjects as find_subjects
    from nsp_el.reporting.writing import write_report as write_report
    from nsp_el.retrieval.retriever import Retriever as Retriever
    from nsp_el.scoring.scorer import Scorer as Scorer
    from nsp_el.tasks.classify import Classifier as Classifier
    from nsp_el.tasks.cloze import ClozeSolver as ClozeSolver
    from nsp_el.tasks.cloze import Gap as Gap
    from nsp_el.tasks.coref import CorefResolver as CorefResolver
    from nsp_el.tasks.coref import Reference as Reference
    from nsp_el.tasks.match import Matcher as Matcher
    from nsp_el.tasks.results import Choice as Choice
    from nsp_el.tasks.results import Verdict as Verdict
    from nsp_el.tuning.heads import make_heads as make_heads
    from nsp_el.tuning.settings import TuningSettings as TuningSettings
    from nsp_el.tuning.tune import tune_classifier as tune_classifier
    from nsp_el.tuning.tune import tune_linker as tune_linker

# Names load on first use, so that `--help` and the KB commands never import a model runtime.
_HOMES = {
    "Candidate": "records.results",
    "CandidateRecord": "records.document",
    "CandidateRetriever": "linking.pipeline",
    "Choice": "tasks.results",
    "Classifier": "tasks.classify",
    "ClozeSolver": "tasks.cloze",
    "CorefResolver": "tasks.coref",
    "Detector": "detection.detector",
    "Document": "records.results",
    "DocumentRecord": "records.document",
    "Entity": "records.entity",
    "EntityGraph": "reporting.graph",
    "Finding": "checking.findings",
    "Gap": "tasks.cloze",
    "GoldMention": "files.labelled",
    "InputError": "errors",
    "KnowledgeBase": "kb.store",
    "KnowledgeBaseError": "errors",
    "LabelledName": "names.labelled",
    "LabelledText": "files.labelled",
    "LinkedText": "records.results",
    "Linker": "linking.linker",
    "Match": "records.entity",
    "MatchedName": "names.results",
    "Matcher": "tasks.match",
    "Mention": "records.results",
    "MentionRecord": "records.document",
    "ModelError": "errors",
    "NameMatcher": "names.matcher",
    "NspElError": "errors",
    "Reference": "tasks.coref",
    "Retriever": "retrieval.retriever",
    "Scorer": "scoring.scorer",
    "Signal": "ranking.table",
    "SpanDetector": "linking.pipeline",
    "TuningSettings": "tuning.settings",
    "Verdict": "tasks.results",
    "check_kb": "checking.findings",
    "copy_starter": "kb.starter_copy",
    "discover_entities": "growing.discovering",
    "evaluate": "evaluation.evaluate",
    "evaluate_names": "evaluation.names",
    "export_file": "kb.exporting",
    "fetch_entities": "growing.fetching",
    "find_missing": "growing.missing",
    "find_subjects": "reporting.subjects",
    "fit": "fitting.fit",
    "import_file": "kb.importing",
    "learn_names": "fitting.names",
    "merge_reviewed": "checking.sheet",
    "prepare_vectors": "linking.preparing",
    "read_labelled": "files.labelled",
    "read_texts": "files.inputs",
    "make_heads": "tuning.heads",
    "tune_classifier": "tuning.tune",
    "tune_linker": "tuning.tune",
    "write_findings": "checking.sheet",
    "write_missing": "growing.missing",
    "write_report": "reporting.writing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nsp_el' has no attribute {name!r}")
    return getattr(importlib.import_module(f"nsp_el.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
