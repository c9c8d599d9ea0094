"""Choose whom each other name means, among the people in view and no one.

The choice is a softmax over weighted clues, made twice. The first round knows only where the full names
stand. The second also knows what the first made of the other names. `training/people.py` fits the weights.
"""

import functools
import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files

from nsp_el.discourse.cast import Cast, Person
from nsp_el.discourse.clues import clues
from nsp_el.discourse.other_names import OtherName
from nsp_el.maths import logit, sigmoid, softmax
from nsp_el.records.document import CandidateRecord
from nsp_el.records.results import Span
from nsp_el.text.person_names import FAMILIAR, GIVEN

Options = dict[Person, dict[str, float]]  # each person's clues
Choice = dict[Person, float]  # each person's probability. They fall short of 1 by that of no one.

_ALIAS = 4.0  # log-odds that are added where the KB lists the name for the person
_CAUTION = 0.4  # log-odds that are taken off, as the wrong person is worse than no one: it takes 60%
_SURE = 0.8  # the probability from which another name puts its person in view
_LEAST = 0.01  # the probability below which an entity is not worth showing, unless it is the best
_MEMORY = 20  # the most that a name's uses in earlier windows count for
_OPPOSITE = {"老": "小", "小": "老"}


def resolve(references: Sequence[OtherName], cast: Cast) -> None:
    """Give each mention the candidates of its people's full names, which must be ranked, with `in_view`."""
    first = choose(references, first_round(references), _weights()["first"])
    second = choose(references, second_round(references, first, cast), _weights()["second"])
    for reference, choice in zip(references, second, strict=True):
        _take_over_candidates(reference, choice)
    for person, places in _sure_places(references, second).items():
        for span, _ in places:
            cast.add_place(person, span)


def first_round(references: Sequence[OtherName]) -> list[Options]:
    """Each reference's clues, from the full names alone."""
    for reference in references:
        (person, form), *others = reference.people.items()
        if not others and form.kind == GIVEN:  # 建国书记 tells whom 周书记 means
            person.note_context(reference.mention)
    return [_options(reference, {}) for reference in references]


def second_round(references: Sequence[OtherName], first: Sequence[Choice], cast: Cast) -> list[Options]:
    """Each reference's clues, given the `first` choices, which the cast keeps count of from now on."""
    for key, people in {one.mention.key: one.people for one in references}.items():
        if cast.uses[key] > _MEMORY:  # so that 李书记 can come to mean a successor
            for person in people:
                person.called[key] *= _MEMORY / cast.uses[key]
            cast.uses[key] = _MEMORY
    for reference, choice in zip(references, first, strict=True):
        cast.uses[reference.mention.key] += 1
        for person, probability in choice.items():
            person.called[reference.mention.key] += probability
    places, rounds = _sure_places(references, first), []
    for reference, choice in zip(references, first, strict=True):
        key = reference.mention.key
        rounds.append(options := _options(reference, places))
        for person, found in options.items():
            # A mention's own first choice is left out, so that it does not come back as support.
            votes, uses = person.called[key] - choice[person], cast.uses[key]
            found["called_so"], found["not_called_so"] = votes / uses, (uses - 1 - votes) / uses
            if reference.people[person].kind == FAMILIAR and key[0] in _OPPOSITE:
                found["called_the_opposite"] = min(1.0, person.called[_OPPOSITE[key[0]] + key[1:]])
    return rounds


def choose(
    references: Sequence[OtherName], options: Sequence[Options], weights: Mapping[str, float]
) -> list[Choice]:
    """Each reference's probabilities. No one scores zero."""
    choices = []
    for reference, some in zip(references, options, strict=True):
        scores = [sum(weights[name] * value for name, value in found.items()) for found in some.values()]
        *probabilities, _ = softmax([*(score + _ALIAS * reference.is_alias for score in scores), 0.0])
        choices.append(dict(zip(some, map(float, probabilities), strict=True)))
    return choices


def _options(reference: OtherName, others: Mapping[Person, list[tuple[Span, str]]]) -> Options:
    """`others` has the places of each person's other names. This name's own count as votes instead."""
    mention, options = reference.mention, {}
    for person, form in reference.people.items():
        places = [*person.places, *(span for span, key in others.get(person, ()) if key != mention.key)]
        options[person] = clues(mention, person, form, sorted(places))
    nearest = min(found["distance"] for found in options.values())
    counts = {person: person.count + len(others.get(person, ())) for person in options}
    for person, found in options.items():
        found["further_than_another"] = found["distance"] - nearest
        found["rarer_than_another"] = math.log(max(counts.values()) / counts[person])
    return options


def _sure_places(
    references: Sequence[OtherName], choices: Sequence[Choice]
) -> dict[Person, list[tuple[Span, str]]]:
    places = defaultdict(list)
    for reference, choice in zip(references, choices, strict=True):
        for person, probability in choice.items():
            if probability >= _SURE:
                places[person].append((reference.mention.span, reference.mention.key))
    return places


def _take_over_candidates(reference: OtherName, choice: Choice) -> None:
    """A person is whoever their last full name before the mention is, or else their first after it."""
    mention = reference.mention
    candidates: dict[str, CandidateRecord] = {}
    for person, estimate in choice.items():
        probability = float(sigmoid(logit(estimate) - _CAUTION))
        full = min(
            person.mentions, key=lambda one: (one.span > mention.span, abs(one.span[0] - mention.span[0]))
        )
        # The two doubts do not multiply, so that a name is linked if its likely full name is.
        share = probability / max(probability, float(sum(full.chances)), _LEAST)
        if probability > 0.5:
            mention.full_name, mention.type, mention.type_chance = full.name, full.type, full.type_chance
        for candidate, chance in zip(full.candidates, full.chances, strict=True):
            new = CandidateRecord(replace(candidate.match, how="other name"), short_for=person.name)
            candidates.setdefault(candidate.entity.id, new).in_view += share * float(chance)
    ranked = sorted(candidates.values(), key=lambda one: -one.in_view)
    mention.candidates = ranked[:1] + [one for one in ranked[1:] if one.in_view >= _LEAST]


@functools.cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(files("nsp_el.discourse").joinpath("weights.json").read_text("utf-8"))
