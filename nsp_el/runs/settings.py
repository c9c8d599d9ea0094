"""What a run's results depend on besides its input, so that a run is resumed only onto its own output."""

import hashlib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nsp_el.cache import digest
from nsp_el.kb.store import KnowledgeBase


def linker_settings(kb: Path | None, options: Mapping[str, Any]) -> dict[str, str]:
    """Files count by their content, so a run can move to another machine. The device does not count."""
    model = options.get("model")
    chosen = {**options, "model": Path(model) if model and Path(model).is_dir() else model or "the default"}
    settings = {
        f"--{name.replace('_', '-')}": _content(value) if isinstance(value, Path) else str(value)
        for name, value in chosen.items()
        if name != "device"
    }
    return {"the version of nsp-el": version("nsp-el"), "--kb": _kb_content(kb), **settings}


def _kb_content(path: Path | None) -> str:
    if path is None:
        return "starter"
    with KnowledgeBase(path) as kb:
        file = kb.path.resolve()
    log = Path(f"{file}-wal")
    # The log holds changes that have not reached the main file yet.
    return _content(file) + (_content(log) if log.exists() and log.stat().st_size else "")


def _content(path: Path) -> str:
    if path.is_dir():
        return digest(*(file.name + _content(file) for file in sorted(path.iterdir()) if file.is_file()))
    if not path.is_file():
        return str(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
