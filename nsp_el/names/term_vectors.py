"""Reach a term by the model's vectors, where the spellings share little: 拉肚子 for 腹泻.

The nearest vector is often only a related thing, so what is found this way is just a candidate for review.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from nsp_el.cache import cache_dir, digest, make_private
from nsp_el.files.outputs import replacing
from nsp_el.kb.store import KnowledgeBase
from nsp_el.maths import unit
from nsp_el.names.results import MATCH, REVIEW, MatchedName
from nsp_el.names.shortlist import Shortlist
from nsp_el.prompts.describing import short_description
from nsp_el.records.results import Candidate
from nsp_el.scoring.definitions import usage
from nsp_el.scoring.scorer import Scorer
from nsp_el.text.normalise import normalise

_MOST_TERMS = 100_000  # names, whose vectors take 150 MB
_NEAREST, _LEAST_COSINE = 3, 0.55
_NOMINAL_SCORE = 0.01  # which puts such a candidate before the hopeless spellings, and after any other
_BLOCK = 4096  # vectors


def store_term_vectors(kb: KnowledgeBase, scorer: Scorer, names: Iterable[str]) -> None:
    """Keep these names' vectors in the cache, for this KB file and model, in place of any earlier ones."""
    path, keys = _path(kb, scorer), list(dict.fromkeys(map(normalise, names)))[:_MOST_TERMS]
    if not keys or "default" not in scorer.heads:
        path.unlink(missing_ok=True)
        return
    blocks = [
        _vectors(scorer, keys[at : at + _BLOCK]).astype(np.float16) for at in range(0, len(keys), _BLOCK)
    ]
    arrays = {"keys": np.frombuffer("\n".join(keys).encode(), np.uint8), "vectors": np.concatenate(blocks)}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)  # What replaces a file takes its mode.
    with replacing(path) as file:
        file.write(save(arrays))
    make_private(path)


def with_similar_terms(
    kb: KnowledgeBase,
    scorer: Scorer,
    shortlists: Sequence[Shortlist],
    answers: Sequence[MatchedName],
    limit: int,
) -> list[MatchedName]:
    """The `answers`, with the nearest terms added to those that are no match, which then go to review."""
    answers = list(answers)
    open_rows = [at for at, one in enumerate(answers) if one.outcome != MATCH and shortlists[at].key]
    try:
        stored = load_file(_path(kb, scorer)) if open_rows else None
    except (OSError, SafetensorError):  # not prepared, or stopped half-way
        stored = None
    if stored is None:
        return answers
    keys, terms = stored["keys"].tobytes().decode().split("\n"), stored["vectors"]
    given = _vectors(scorer, [shortlists[at].key for at in open_rows])
    cosines = np.hstack(
        [given @ terms[at : at + _BLOCK].T.astype(np.float32) for at in range(0, len(keys), _BLOCK)]
    )
    for at, row in zip(open_rows, cosines.round(4), strict=True):
        close = np.flatnonzero(row >= _LEAST_COSINE)
        nearest = [keys[one] for one in close[np.argsort(-row[close], kind="stable")[:_NEAREST]]]
        answers[at] = _with_terms(kb, shortlists[at], answers[at], nearest, limit)
    return answers


def _with_terms(
    kb: KnowledgeBase, shortlist: Shortlist, answer: MatchedName, keys: Sequence[str], limit: int
) -> MatchedName:
    """A key that the KB has lost since gives nothing. Nor does a row that a label or a code has spoken on."""
    if shortlist["rejected"].any() or shortlist["code conflicts"].any():
        return answer
    passed = {one.entity_id for one in answer.candidates if one.score > _NOMINAL_SCORE}
    found = {
        one.id: Candidate(
            one.id, one.name, short_description(one), _NOMINAL_SCORE, matched_name=key, matched_by="meaning"
        )
        for key, entities in kb.names.entities_of(keys, 1, types=shortlist.row.admitted or ()).items()
        for one in entities
        if one.id not in passed
    }
    if not found:
        return answer
    candidates = [*found.values(), *(one for one in answer.candidates if one.entity_id not in found)]
    return replace(
        answer, outcome=REVIEW, candidates=tuple(sorted(candidates, key=lambda one: -one.score)[:limit])
    )


def _vectors(scorer: Scorer, keys: Sequence[str]) -> Any:
    heads = scorer.heads["default"]
    read = scorer.read([usage(scorer, key, (0, len(key))) for key in keys], [heads.layer])
    return unit(np.array([one.vectors.ravel() for one in read]) - heads.part("centres")["mention"])


def _path(kb: KnowledgeBase, scorer: Scorer) -> Path:
    return (
        cache_dir()
        / f"terms-{digest(str(Path(kb.path).resolve()), scorer.checkpoint.fingerprint)}.safetensors"
    )
