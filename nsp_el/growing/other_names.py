"""A person's other names, such as 建国, 老周 and 周主任, go to the person and make no entity.

Inside a text, the linker has said whom each means. What is left is to tell that for a text which lacks the
full name, and whether a name means one person everywhere, and so may be an alias.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nsp_el.growing.groups import NameGroup
from nsp_el.growing.namesakes import named_in_texts
from nsp_el.growing.uses import NameUse
from nsp_el.text.normalise import normalise
from nsp_el.text.person_names import (
    FOREIGN,
    GIVEN,
    NameForm,
    form_of,
    is_full_name,
    is_surname_form,
    is_title,
    jobs_called,
    split_name,
    untitled_forms,
    words,
)

_MOST_STRAYS = 0.1  # the share of an alias's mentions that may seem to be someone else's
_LEAST_ALONE = 3  # mentions that make an entity of someone who is only ever called 王婆 or 老孙

Forms = Mapping[NameGroup, NameForm]


def join_other_names(groups: Sequence[NameGroup]) -> None:
    """Empty each group that is only another name. It becomes an alias if it means one person in all texts."""
    people = [group for group in groups if group.is_person]
    cast = People(people)
    for short in people:  # the longest first, so that 高峰 is gone to 李高峰 before 老高 looks for an owner
        forms = cast.forms_of(short.key)
        meant = {use: cast.meant_by(use, forms, short) for use in short.uses}
        if person := _only_bearer(short.key, meant, forms, cast):
            person.absorb(short)
            continue
        for use, some in meant.items():
            if len(some) == 1:
                some[0].passing.append(use)
        if is_surname_form(short.key):
            is_someone = not forms and short.count >= _LEAST_ALONE and cast.is_one_story(short)
            short.uses = short.uses if is_someone else []
        elif any(use.full_name for use in meant) or any(
            _is_last_name(short.key, *one) for one in forms.items()
        ):
            short.uses = [use for use, some in meant.items() if not some and is_full_name(short.key)]
        else:
            short.uses = [use for use, some in meant.items() if not some]


class People:
    """The people of all the texts. Those with full names are indexed by how their other names start."""

    def __init__(self, people: Sequence[NameGroup]) -> None:
        self._texts = {person: person.texts for person in people if not is_surname_form(person.key)}
        self._named = named_in_texts(self._texts)
        self._jobs = {person: [normalise(role) for role in person.roles] for person in self._texts}
        self._by_piece: dict[str, list[NameGroup]] = defaultdict(list)
        for person in self._texts:
            for piece in {*untitled_forms(person.key), *(split_name(person.key) or ())[:1]}:
                self._by_piece[piece].append(person)
        self._companions: dict[NameGroup, set[NameGroup]] = {}

    def forms_of(self, key: str) -> Forms:
        """The people whom `key` may name."""
        return {
            person: form
            for piece in _pieces(key)
            for person in self._by_piece.get(piece, ())
            if person and (form := form_of(key, person.key))
        }

    def meant_by(self, use: NameUse, forms: Forms, short: NameGroup) -> list[NameGroup]:
        """Whom the linker chose. In a text with none of the full names, those who keep the same company."""
        here = self._named.get(use.text, set())
        if present := [person for person in here if person in forms]:
            # What the linker left to no one is no one's, unless the name is too rare for a stranger.
            chosen = [person for person in present if use.full_name in person.keys]
            return chosen or [person for person in present if forms[person].kind in (GIVEN, FOREIGN)]
        others = here - {short}
        if len(forms) == 1 and next(iter(forms.values())).kind in (GIVEN, FOREIGN):
            # So rare a name needs less: 秀兰 in its text is enough, for a person who is named with 林秀兰.
            others |= {one for other in others if other for one in self.forms_of(other.key)}
        tied = [
            one for one, form in forms.items() if self._fits(one, form) and others & self._company_of(one)
        ]
        return [person for person in tied if self._holds(person, forms[person].title)] or tied

    def names_others(self, use: NameUse) -> bool:
        """Whether the use's text names anyone else."""
        return any(one and one.key != use.key for one in self._named.get(use.text, ()))

    def is_one_story(self, short: NameGroup) -> bool:
        """Whether the texts of a name are one, or each has someone whom another of them has too."""
        casts = [self._named.get(text, set()) for text in short.texts]
        counts = Counter(person for cast in casts for person in cast)
        return len(casts) == 1 or 2 * sum(any(counts[one] > 1 for one in cast) for cast in casts) > len(casts)

    def _fits(self, person: NameGroup, form: NameForm) -> bool:
        """王校长 is not a 王 whom the texts call only a driver, nor is 王太太 her husband."""
        if form.title in words("wife"):
            return False
        return not (jobs_called(form.title) and self._jobs[person]) or self._holds(person, form.title)

    def _holds(self, person: NameGroup, title: str) -> bool:
        return any(job.endswith(tuple(jobs_called(title))) for job in self._jobs[person])

    def _company_of(self, person: NameGroup) -> set[NameGroup]:
        if person not in self._companions:
            self._companions[person] = set().union(*(self._named[text] for text in self._texts[person]))
        return self._companions[person]


def _pieces(key: str) -> Iterator[str]:
    yield key
    yield from (key[:size] for size in range(1, len(key)) if is_title(key[size:]))


def _is_last_name(key: str, person: NameGroup, form: NameForm) -> bool:
    return form.kind == FOREIGN and person.key.endswith(key)


def _only_bearer(
    key: str, meant: Mapping[NameUse, list[NameGroup]], forms: Forms, cast: People
) -> NameGroup | None:
    """The one person whom a name means in all the texts, if there is one."""
    sure = {some[0] for some in meant.values() if len(some) == 1}
    total = sum(use.count for use in meant)
    unsure = [use for use, some in meant.items() if len(some) != 1]
    strays = sum(use.count for use in unsure if cast.names_others(use) or use.roles or use.homes)
    if len(forms) == 1:
        [(person, form)] = forms.items()
        # These are rare enough to be one person's in any text, unless 高峰 is a full name of its own there.
        if _is_last_name(key, person, form) or (form.kind == GIVEN and not is_full_name(key)):
            return person
        if 2 * strays < total and (form.kind == GIVEN or (form.kind == FOREIGN and sure)):
            return person
    is_mostly_sure = strays <= _MOST_STRAYS * total and 2 * sum(use.count for use in unsure) < total
    return sure.pop() if len(sure) == 1 and is_mostly_sure else None
