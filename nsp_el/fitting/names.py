"""Learn from a reviewed table of names."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process

from nsp_el.fitting.deciding_cells import deciding_cells
from nsp_el.fitting.name_weights import NameObservation, fit_name_weights
from nsp_el.kb.identity import identify
from nsp_el.names.labelled import LabelledName, Labels, take_labelled_names
from nsp_el.names.lessons import Lesson, Lessons
from nsp_el.names.matcher import NameMatcher
from nsp_el.names.rows import NameRow
from nsp_el.names.weights import FITTED
from nsp_el.text.normalise import normalise

_FEWEST_FOR_WEIGHTS, _MOST_FOR_WEIGHTS = 30, 4000  # names
_FOLDS = 8
_PULL = 2.0
_LEAST_NIL = 0.1  # the share of NIL that the confidence allows for, even if the table has none
_COLUMN_SIGNALS = ("columns agree", "columns overlap", "columns differ", "popularity")


def learn_names(matcher: NameMatcher, labelled: Labels, *, seed: int = 0) -> tuple[Lessons, list[str]]:
    """The lessons of `matcher` with those of `labelled` over them, and notes on what was learnt.

    `labelled` is a table's path, a DataFrame, `LabelledName`s, or (name, entity_id) pairs. It replaces what
    was taught before about its names, unless other cells tell the rows apart. `seed` samples a large table.
    """
    labels = take_labelled_names(labelled, matcher.kb)
    new = lessons_of(matcher, labels)
    keys = {lesson.key for lesson in new}
    earlier = _still_holding(matcher, new)
    taught = (*earlier, *_rejecting_more(matcher, earlier, new))
    ids = (id for lesson in taught for id in (lesson.entity_id, *lesson.rejected))
    entities = identify(matcher.kb, ids, matcher.lessons.entities)
    unlisted = len({lesson.key for lesson in new if lesson.entity_id is None})
    kept = f" {len({lesson.key for lesson in earlier}):,} are kept from before." if earlier else ""
    notes = [f"Names: {len(keys):,} taught, {unlisted:,} of them as NIL.{kept}"]
    answers = Counter((lesson.key, lesson.cells) for lesson in new)
    if torn := [key for (key, _), count in answers.items() if count > 1]:
        notes.append(
            f"{len(torn):,} have more than one answer, such as {torn[0]}, and will come up for review."
        )
    if len(keys) < _FEWEST_FOR_WEIGHTS:
        notes.append(
            f"The weights of names stay as they were: fitting them takes {_FEWEST_FOR_WEIGHTS} names."
        )
        return Lessons(taught, matcher.lessons.weights, entities), notes
    distinct = list({(label.row(), label.entity_id): label for label in labels}.values())
    chosen = random.Random(seed).sample(distinct, min(len(distinct), _MOST_FOR_WEIGHTS))
    observations = list(observe_untaught(matcher, taught, chosen))
    weights = fit_name_weights(
        [*observations, *_as_if_unlisted(observations)],
        matcher.weights,
        ranked=[*FITTED, *_COLUMN_SIGNALS],
        listed=FITTED,
        pull=_PULL,
    )
    changed = {name: pair for name, pair in weights.to_dict().items() if name in (*FITTED, *_COLUMN_SIGNALS)}
    return Lessons(taught, changed, entities), [
        *notes,
        f"The weights of names were fitted on {len(chosen):,} rows.",
    ]


def _still_holding(matcher: NameMatcher, new: Sequence[Lesson]) -> list[Lesson]:
    """The earlier lessons that the `new` ones leave standing: those about other names, or other rows."""
    cells: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for lesson in new:
        cells[lesson.key].add(lesson.cells)

    return [old for old in matcher.lessons.taught if cells[old.key].isdisjoint([old.cells, ()])]


def lessons_of(matcher: NameMatcher, labels: Sequence[LabelledName]) -> list[Lesson]:
    kb = matcher.kb
    by_key, earlier = defaultdict(list), defaultdict(set)
    for label in labels:
        by_key[normalise(label.name)].append((label.row(), label.entity_id))
    for lesson in matcher.lessons.taught:
        earlier[lesson.key].add(lesson.entity_id)
    deciding = {key: iter(deciding_cells(kb, key, rows, earlier[key])) for key, rows in by_key.items()}
    unlisted = list(dict.fromkeys(label.row() for label in labels if label.entity_id is None))
    # Each NIL rejects what a search finds today, and what earlier lessons would have offered.
    offered: dict[NameRow, dict[str, None]] = {row: {} for row in unlisted}

    def offer(lessons: Lessons, rows: Sequence[NameRow]) -> None:
        for one in NameMatcher(kb, lessons=lessons, max_candidates=matcher.max_candidates).shortlists(
            rows, prune=False
        ):
            offered[one.row].update(dict.fromkeys(entity.id for entity in one.entities))

    offer(Lessons(), unlisted)
    offer(matcher.lessons, unlisted if matcher.lessons else [])
    # A name whose namesakes are all rejected is searched for, which brings up more.
    exact = [row for row in unlisted if kb.names.spellings(normalise(row.name))]
    offer(Lessons(tuple(Lesson(normalise(row.name), None, "", tuple(offered[row])) for row in exact)), exact)
    lessons = []
    for label in labels:
        row, key = label.row(), normalise(label.name)
        cells = next(deciding[key])
        if entity := label.entity_id and kb.get(label.entity_id):
            listed = process.extractOne(
                key, list(map(normalise, (entity.name, *entity.aliases))), scorer=fuzz.ratio
            )[0]
            lessons.append(Lesson(key, entity.id, listed, (), cells))
        else:
            lessons.append(Lesson(key, None, "", tuple(offered[row]), cells))
    return list({(one.key, one.entity_id, one.cells): one for one in lessons}.values())


def _rejecting_more(matcher: NameMatcher, earlier: Sequence[Lesson], new: Sequence[Lesson]) -> list[Lesson]:
    """A name that is taught as NIL is also none of the entities that similar lessons now bring up for it."""
    linked = {lesson.key for lesson in new if lesson.entity_id}
    rows = [NameRow(key) for key in dict.fromkeys(lesson.key for lesson in new) if key not in linked]
    if not rows:
        return list(new)
    pupil = NameMatcher(matcher.kb, lessons=Lessons((*earlier, *new)), max_candidates=matcher.max_candidates)
    offered = {one.key: [entity.id for entity in one.entities] for one in pupil.shortlists(rows, prune=False)}
    return [
        replace(one, rejected=tuple(dict.fromkeys([*one.rejected, *offered.get(one.key, ())]))) for one in new
    ]


def observe_untaught(
    matcher: NameMatcher, taught: Sequence[Lesson], labels: Sequence[LabelledName]
) -> Iterator[NameObservation]:
    """Each label as a matcher sees it that was taught the others, since that is how a new name will come."""
    folds = {
        key: number % _FOLDS
        for number, key in enumerate(dict.fromkeys(normalise(one.name) for one in labels))
    }
    for fold in range(_FOLDS):
        held = [label for label in labels if folds[normalise(label.name)] == fold]
        others = tuple(lesson for lesson in taught if folds.get(lesson.key) != fold)
        pupil = NameMatcher(matcher.kb, lessons=Lessons(others, matcher.lessons.weights))
        for label, shortlist in zip(
            held, pupil.shortlists([one.row() for one in held], prune=False), strict=True
        ):
            yield NameObservation.of(shortlist, label.entity_id)


def _as_if_unlisted(observations: Sequence[NameObservation]) -> Iterator[NameObservation]:
    """A table of matches alone would teach that every name has one. So its rows also count without theirs."""
    linked = [one for one in observations if one.gold is not None]
    lacking = _LEAST_NIL * len(observations) - (len(observations) - len(linked))
    for one in linked if lacking > 0 else ():
        rivals = [at for at in range(len(one.shortlist.entities)) if at != one.gold]
        yield NameObservation(one.shortlist.keep(rivals), None, lacking / len(linked))
