"""Profiles of earlier formats, rewritten in memory as today's when they are loaded."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from nsp_el.files.envelope import version_of
from nsp_el.names.lessons import cell_digest
from nsp_el.ranking.precedents import EVERY_CANDIDATE, NIL, usage_key
from nsp_el.text.normalise import normalise

_FORMAT_1_HEIGHT = 10 / 12


def migrated(saved: Mapping[str, Any], *, frugal: bool) -> Mapping[str, Any]:
    """`frugal` says that the preset is "fast", for which format 1 kept weights of its own."""
    version = version_of(saved)
    if version < 2:
        saved = _from_format_1(saved, frugal)
    if version < 3:
        saved = _from_format_2(saved)
    return saved


def _from_format_1(saved: Mapping[str, Any], frugal: bool) -> dict[str, Any]:
    """It had one stage of weights, and its names kept accents and some variant characters."""
    by_preset = saved["weights"]
    weights = by_preset.get("fast" if frugal else "default") or next(iter(by_preset.values()), None)
    priors: dict[str, Counter[str]] = defaultdict(Counter)
    for name, seen in saved["priors"].items():
        priors[normalise(name)].update(seen)
    return {
        **saved,
        "height": _FORMAT_1_HEIGHT if weights or saved["types"] else None,
        "weights": {"second": weights} if weights else {},
        "usages": [usage_key(normalise(key[1:]), NIL) if key[:1] == "\t" else key for key in saved["usages"]],
        "priors": priors,
        "rejected": {},
        "places": {},
        "names": None,
    }


def _from_format_2(saved: Mapping[str, Any]) -> dict[str, Any]:
    """It did not say what its ids stood for, and kept cells as they were. It may hold parts of format 1."""
    priors, rejected = {}, dict(saved["rejected"])
    for name, seen in saved["priors"].items():
        priors[name] = {entity_id: count for entity_id, count in seen.items() if entity_id != NIL}
        if NIL in seen:
            rejected[name] = {**rejected.get(name, {}), EVERY_CANDIDATE: seen[NIL]}
    weights = saved["weights"]
    second = weights.get("second") or weights.get("default") or weights.get("fast")
    names = saved["names"] and {
        **saved["names"],
        "taught": [
            [key, *rest, [cell_digest(key, cell) for cell in cells]]
            for key, *rest, cells in saved["names"]["taught"]
        ],
        "entities": {},
    }
    return {
        **saved,
        "weights": weights if "first" in weights or not second else {"second": second},
        "reranks_all": bool(second) and "first" not in weights,
        "priors": {name: seen for name, seen in priors.items() if seen},
        "rejected": rejected,
        "entities": {},
        "typed_labels": [],
        "names": names,
    }
