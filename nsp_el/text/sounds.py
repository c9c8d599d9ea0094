"""How characters are pronounced, loosely enough to tell that one may have been typed for another."""

import functools
import re

from nsp_el.text.normalise import read_table


def sounds_of(character: str) -> set[tuple[str, str]]:
    """Its (initial, final) pairs, with no tone. Many speakers do not tell z from zh, or in from ing."""
    return _sound_table().get(character, set())


@functools.cache
def _sound_table() -> dict[str, set[tuple[str, str]]]:
    table: dict[str, set[tuple[str, str]]] = {}
    for syllable, characters in read_table("sounds.tsv"):
        final = syllable.lstrip("bcdfghjklmnpqrstwxyz")
        sound = syllable.removesuffix(final)[:1], re.sub("(?<=[ei]n)g", "", final)
        for character in characters:
            table.setdefault(character, set()).add(sound)
    return table
