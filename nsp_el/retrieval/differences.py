"""Say in a word or two how a mention differs from the name that it matched. This decides nothing."""

from nsp_el.text.name_parts import is_subsequence, parts_of, place_parts
from nsp_el.text.normalise import letters_of


def difference(key: str, listed: str) -> str:
    given, name = parts_of(key), parts_of(listed)
    if given.marks != name.marks and given.stem[:2] == name.stem[:2]:
        return "market mark"
    if letters_of(key) == letters_of(listed):
        return "spelling"
    if given.stem == name.stem and given.branch == name.branch:
        return "legal form" if given.notes == name.notes else "note"
    if place_parts(listed)[0] in (key, place_parts(key)[0], key.removesuffix("州")):
        return "suffix"
    if given.core == name.core:
        return "region" if given.group == name.group else "legal form"
    if "·" in listed and set(key.split("·")) < set(listed.split("·")):
        return "short name" if "·" in key else "surname"
    if given.core in name.core and (given.legal_form or given.group):
        return "legal form"
    if given.stem in name.stem:
        return "short name"
    return "abbreviation" if is_subsequence(key, listed) and len(name.stem) > len(key) + 1 else "spelling"
