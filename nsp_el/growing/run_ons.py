"""People's names that the detector ran on into the next word."""

from collections.abc import Sequence

from nsp_el.growing.groups import NameGroup
from nsp_el.text.lexicon import lexicon
from nsp_el.text.person_names import form_of, is_full_name, is_surname_form, is_title, words

_RATIO = 3  # how much commoner a name must be than the same with a word more
_LONGEST_RUN_ON = 3  # characters
_FUNCTION_TAGS = ("v", "p", "u", "d", "c", "r", "y", "e")  # jieba's, as of 说, 把 and 却


def join_run_ons(groups: Sequence[NameGroup]) -> None:
    """Count 周建国道 and 黛二小姐 as mentions of 周建国 and 黛二. Neither is an entity or an alias."""
    people = {group.key: group for group in groups if group.is_person}
    for key, longer in people.items():
        for size in range(len(key) - 1, max(1, len(key) - _LONGEST_RUN_ON - 1), -1):
            if (person := people.get(key[:size])) and _runs_on(person, longer):
                person.passing += longer.uses + longer.passing
                longer.uses, longer.passing = [], []
                break


def _runs_on(person: NameGroup, longer: NameGroup) -> bool:
    """王明华 is not 王明, nor 约翰逊 约翰, however rare they are. 高桥俊介 is the full name of 高桥."""
    name, key = person.key, longer.key
    rest = key[len(name) :]
    if is_surname_form(name) or is_surname_form(key) or form_of(name, key) or rest in words("wife"):
        return False
    if len(rest) > 1 and is_title(rest):
        return True
    if person.count < _RATIO * longer.count:
        return False
    if len(name) > 2 and is_full_name(name) and not (is_full_name(key) or rest.isascii()):
        return True
    return lexicon().tag(rest)[:1] in _FUNCTION_TAGS and longer.texts <= person.texts
