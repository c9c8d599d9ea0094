"""Things that share a name come apart when their texts give them different jobs or homes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from nsp_el.growing.groups import NameGroup
from nsp_el.growing.uses import NameUse
from nsp_el.text.introductions import are_apart, job_word
from nsp_el.text.normalise import normalise
from nsp_el.text.person_names import is_surname_form, jobs_called, words

_LOCAL_PLACES = tuple("区县镇乡村路街园场")  # the kinds of place whose names recur from city to city
MOST_BEARERS = 50  # of one name, which keeps the time linear
_DOMINANT = 20  # times as many texts

Named = Mapping[int, set[NameGroup]]  # by a text's number


@dataclass(slots=True, eq=False)
class Bearer:
    """What is known of one bearer of a name: its normalised `jobs` and `homes`, and the other people named
    in its texts. `workplaces` are the organisations in its jobs, and `bodies` all those in its texts.
    """

    jobs: set[str] = field(default_factory=set)
    homes: set[str] = field(default_factory=set)
    people: set[NameGroup] = field(default_factory=set)
    workplaces: set[NameGroup] = field(default_factory=set)
    bodies: set[NameGroup] = field(default_factory=set)
    texts: set[int] = field(default_factory=set)

    def add(self, other: "Bearer") -> None:
        for name in self.__slots__:
            getattr(self, name).update(getattr(other, name))

    def ties_to(self, other: "Bearer") -> int:
        """Count the people named with both, and the workplaces of one that the other's texts name."""
        return (
            len(self.people & other.people)
            + len(self.workplaces & other.bodies)
            + len(self.bodies & other.workplaces)
        )

    def differs_from(self, other: "Bearer") -> bool:
        """Whether the jobs or the homes differ. Among the same people, that is a promotion or a move."""
        if not self.texts.isdisjoint(other.texts):  # one text has two uses of a name only for two bearers
            return True
        if self.ties_to(other):
            return False
        if self.workplaces and other.workplaces:
            return True
        return any(
            own and others and all(differ(a, b) for a in own for b in others)
            for own, others, differ in (
                (self.jobs, other.jobs, _jobs_differ),
                (self.homes, other.homes, are_apart),
            )
        )


def split_namesakes(groups: Sequence[NameGroup]) -> list[NameGroup]:
    """The `groups`, with each that holds several bearers of its name parted into one for each."""
    people = named_in_texts(one for one in groups if one.is_person and not is_surname_form(one.key))
    bodies = named_in_texts(one for one in groups if one.is_body)
    keys = {body: body.keys for body in groups if body.is_body}

    def bearer_of(use: NameUse, group: NameGroup, is_person: bool) -> Bearer:
        homes = set(map(normalise, use.homes))
        if not is_person:
            return Bearer(homes=homes)
        jobs, here = set(map(normalise, use.roles)), bodies.get(use.text, set())
        workplaces = {body for job in jobs for body in here if any(key in job for key in keys[body])}
        # Its own given name is no companion.
        others = {one for one in people.get(use.text, ()) if one.key not in group.key}
        return Bearer(jobs, homes, others, workplaces, set(here), {use.text})

    parted = []
    for group in groups:
        is_person = group.is_person
        stating = sum(bool(use.homes or (is_person and use.roles)) for use in group.uses)
        if stating > 1 and (_may_be_shared(group) if is_person else _recurs_by_place(group)):
            parted += _split(group, {use: bearer_of(use, group, is_person) for use in group.uses})
        else:
            parted.append(group)
    return parted


def named_in_texts(groups: Iterable[NameGroup]) -> Named:
    """The `groups` that each text names."""
    named: dict[int, set[NameGroup]] = defaultdict(set)
    for group in groups:
        for text in group.texts:
            named[text].add(group)
    return named


def _may_be_shared(person: NameGroup) -> bool:
    """Whom 老周 means is a matter of who is in view, and is settled later."""
    return not (is_surname_form(person.key) or any(use.full_name for use in person.uses))


def _recurs_by_place(group: NameGroup) -> bool:
    return group.key.endswith(_LOCAL_PLACES) if group.is_place else group.is_body


def _split(group: NameGroup, known: Mapping[NameUse, Bearer]) -> list[NameGroup]:
    """Each use of the main name joins the bearer that it has most ties to, of those that it may be.

    The uses of one entity are one bearer from the start. Of the rest, those that state most go first. A use
    of another name goes with the main name in its text.
    """
    own = [use for use in group.uses if use.key == group.key]
    entities = {use.entity_id: Bearer() for use in own if use.entity_id}
    bearers = list(entities.values())
    chosen = {use: entities[use.entity_id] for use in own if use.entity_id}
    for use, bearer in chosen.items():
        bearer.add(known[use])
    rest = [use for use in own if use not in chosen]
    for use in sorted(rest, key=lambda use: -bool(known[use].jobs) - bool(known[use].homes)):
        one = known[use]
        possible = [bearer for bearer in bearers if not one.differs_from(bearer)]
        if not possible and len(bearers) < MOST_BEARERS:
            bearers.append(Bearer())
            possible = bearers[-1:]
        chosen[use] = max(
            possible or bearers, key=lambda bearer: (_agreement(one, bearer), len(bearer.texts))
        )
        chosen[use].add(one)
    _join_tied(bearers, chosen, entities.values())
    _take_back_strays(bearers, chosen, entities.values())
    in_text = {use.text: bearer for use, bearer in chosen.items()}
    parts = {bearer: NameGroup([]) for bearer in bearers}
    for use in group.uses:
        parts[
            chosen.get(use) or entities.get(use.entity_id) or in_text.get(use.text, bearers[0])
        ].uses.append(use)
    for use in group.passing:
        parts[in_text.get(use.text, bearers[0])].passing.append(use)
    return list(parts.values())


def _join_tied(bearers: list[Bearer], chosen: dict[NameUse, Bearer], settled: Collection[Bearer]) -> None:
    """Two bearers may turn out to keep the same company only once each has all of its texts."""
    for at, later in reversed(list(enumerate(bearers))):
        tied = (one for one in bearers[:at] if not one.differs_from(later))
        if later not in settled and (earlier := next(tied, None)):
            earlier.add(bearers.pop(at))
            chosen.update({use: earlier for use, bearer in chosen.items() if bearer is later})


def _take_back_strays(
    bearers: list[Bearer], chosen: dict[NameUse, Bearer], settled: Collection[Bearer]
) -> None:
    """In a novel of one text a line, a lone line that calls its hero a 病人 does not make a second person."""
    sizes = Counter(chosen.values())
    [(main, size)] = sizes.most_common(1)
    for use, bearer in chosen.items():
        has_a_life = bearer.homes or bearer.workplaces or bearer in settled
        if sizes[bearer] * _DOMINANT <= size and not has_a_life:
            chosen[use] = main
    bearers[:] = [bearer for bearer in bearers if bearer in chosen.values()]


def _agreement(one: Bearer, other: Bearer) -> int:
    stated = len(one.jobs & other.jobs) + len(one.homes & other.homes)
    return 2 * (stated + one.ties_to(other)) + len(one.bodies & other.bodies)


def _jobs_differ(job: str, other: str) -> bool:
    """牙医 differs from 律师 but not from 医生, and 杭州的医生 differs from 成都的医生."""
    own, others = job_word(job), job_word(other)
    titles = (jobs_called(title) for title in words("job"))
    is_alike = own.endswith(others) or others.endswith(own) or any({own, others} <= jobs for jobs in titles)
    return not is_alike or are_apart(job, other)
