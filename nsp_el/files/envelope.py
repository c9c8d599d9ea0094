"""The JSON file that every kind of profile is kept in: its format's version, its model, and a body."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import orjson

from nsp_el.errors import InputError, ModelError

Body = TypeVar("Body")


def read_envelope(
    path: Path, parse: Callable[[Mapping[str, Any]], Body], *, newest: int, remedy: str
) -> Body:
    """`parse` gets the whole file, whose `version_of` is from 1 to `newest`."""
    if not path.is_file():
        raise InputError(f"There is no {path}. {remedy}")
    try:
        saved = orjson.loads(path.read_bytes())
        version = version_of(saved)
        if not isinstance(version, int | float) or version < 1:
            raise ValueError(f"its format is {version!r}")
        if version in range(1, newest + 1):
            return parse(saved)
    except (ValueError, KeyError, TypeError, AttributeError, OSError) as error:
        raise InputError(f"The profile {path} is damaged ({error}). {remedy}") from error
    raise InputError(f"{path} has format {version}, and this nsp-el reads up to {newest}. Upgrade nsp-el.")


def version_of(saved: Mapping[str, Any]) -> Any:
    """Version 1 of a task's profile calls it `version`."""
    return saved["format_version"] if "format_version" in saved else saved["version"]


def envelope_bytes(body: Mapping[str, Any], *, version: int, model: str, fingerprint: str) -> bytes:
    saved = {"format_version": version, "model": model, "fingerprint": fingerprint, **body}
    return orjson.dumps(saved, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def check_model(fitted_with: str, fitted_fingerprint: str, name: str, fingerprint: str) -> None:
    """What was fitted is on the scale of one model's scores and vectors."""
    if fitted_fingerprint and fitted_fingerprint != fingerprint:
        raise ModelError(
            f"The profile was fitted with the model {fitted_with}, and {name} is another model. "
            "Pass that one with --model, or fit again."
        )
