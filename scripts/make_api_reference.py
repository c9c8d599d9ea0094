"""Write docs/api.md from the signatures and docstrings of what `nsp_el` exports."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nsp_el
from nsp_el.tasks.base import Task

PAGE = Path(__file__).parent.parent / "docs" / "api.md"
HEADER = """# Python reference

Everything here is imported from `nsp_el`, except `Task`, which is what the other tasks share. Where an entry
does not explain an argument, `help()` does. `python scripts/make_api_reference.py` writes this page.
"""
SECTIONS = {
    "Linking": ("linking", "detection", "retrieval", "ranking", "scoring"),
    "Names": ("names",),
    "Knowledge bases": ("kb", "checking", "growing", "reporting"),
    "Records": ("records", "files"),
    "Fitting and measuring": ("fitting", "evaluation"),
    "Other tasks": ("tasks", "tuning"),
    "Errors": ("errors",),
}


def members(owner: type) -> Iterator[tuple[str, Any]]:
    """Its public methods and properties, with those that it inherits from a class that has no entry."""
    bases = [base for base in owner.__mro__[1:] if base.__module__.startswith("nsp_el") and base is not Task]
    for name in dict.fromkeys(name for base in (owner, *bases) for name in vars(base)):
        member = inspect.getattr_static(owner, name)
        is_call = inspect.isfunction(member) or isinstance(member, classmethod | property)
        if is_call and not name.startswith("_") and not words(getattr(owner, name)).startswith("Internal"):
            yield name, getattr(owner, name)


def parameters(thing: Any) -> list[inspect.Parameter]:
    if isinstance(thing, property) or getattr(thing, "_is_protocol", False):
        return []
    if isinstance(thing, type) and issubclass(thing, Exception):
        return []
    return [one for one in inspect.signature(thing).parameters.values() if one.name != "self"]


def call(name: str, thing: Any) -> str:
    """Without annotations, which an editor shows better."""
    bare = [one.replace(annotation=one.empty) for one in parameters(thing)]
    if not bare and (isinstance(thing, property | type)):
        return name
    return name + re.sub("<[^>]*>", "...", str(inspect.Signature(bare)))


def words(thing: Any) -> str:
    """The whole docstring. A class's constructor may have one too."""
    own = [inspect.getdoc(thing) or ""]
    if isinstance(thing, type) and "__init__" in vars(thing) and thing.__init__.__doc__:
        own.append(inspect.getdoc(thing.__init__) or "")
    return "\n\n".join(own)


def prose(thing: Any, *, with_arguments: bool) -> str:
    """The docstring as Markdown, with or without its list of arguments."""
    opening, *rest = re.split(r"^(?:Args|Attributes):\n", words(thing), flags=re.MULTILINE)
    listed = re.sub(r"^    \**(\w+): ", r"- `\1`: ", "".join(rest), flags=re.MULTILINE)
    return re.sub(r"\n +", " ", opening + listed if with_arguments else opening).strip()


def has_internal_fields(thing: Any) -> bool:
    """Such a record is only ever read by callers, so its constructor is not shown."""
    return "fields are internal" in " ".join(words(thing).split())


def entries() -> Iterator[tuple[str, Any]]:
    """Each exported name, and after a class its members."""
    for name, thing in sorted(
        {**{name: getattr(nsp_el, name) for name in nsp_el.__all__}, "Task": Task}.items()
    ):
        yield name, thing
        if isinstance(thing, type):
            yield from ((f"{name}.{member}", value) for member, value in members(thing))


def reference() -> str:
    blocks, package = defaultdict(list), ""
    for name, thing in entries():
        if member := name.partition(".")[2]:
            text = " ".join(prose(thing, with_arguments=False).split())
            blocks[package].append(f"- `.{call(member, thing)}`: {text}\n")
        else:
            package = thing.__module__.split(".")[1]
            text = prose(thing, with_arguments=package not in SECTIONS["Other tasks"] or thing is Task)
            signature = (
                f"`{call(name, thing)}`" if parameters(thing) and not has_internal_fields(thing) else ""
            )
            blocks[package].append(f"\n### {name}\n\n{signature}\n\n{text}\n\n")
    sections = [
        f"\n## {title}\n" + "".join(block for package in packages for block in blocks.pop(package, ()))
        for title, packages in SECTIONS.items()
    ]
    if blocks:
        raise LookupError(f"Give {', '.join(blocks)} a section.")
    return re.sub("\n{3,}", "\n\n", HEADER + "".join(sections)).rstrip() + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
