"""What taught names say about other names: which are alike, and which words people add, drop and swap."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from nsp_el.names.lessons import Lesson, cell_digest
from nsp_el.names.shortlist import Shortlist
from nsp_el.text.normalise import letters_of

_NEIGHBOURS = 24
_LEAST_ALIKE = 0.2
_OF_ANOTHER_ROW = 0.25  # what a lesson counts for in a row without its cells: too little to make a match
_MOST_SWAPPED = 12  # characters on either side; more is another name, and teaches no rewording


def _parts(letters: str) -> list[str]:
    return sorted({*letters, *map(str.__add__, letters, letters[1:])})


class Teacher:
    """An index of lessons, built once for a matcher."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.by_key: dict[str, list[Lesson]] = {}
        for lesson in lessons:
            self.by_key.setdefault(lesson.key, []).append(lesson)
        self._keys = list(self.by_key)
        self._counts = Counter(lesson.entity_id for lesson in lessons)
        pairs = sorted({(letters_of(one.key), letters_of(one.listed)) for one in lessons if one.entity_id})
        self._extra, self._dropped = _Habits(pairs), _Habits([(listed, given) for given, listed in pairs])
        self._swaps: dict[str, Counter[str]] = defaultdict(Counter)
        for given, listed in pairs:
            extra, dropped = set(given) - set(listed), set(listed) - set(given)
            for character in extra if max(len(extra), len(dropped)) <= _MOST_SWAPPED else ():
                self._swaps[character].update(dropped)
        parts = [_parts(letters_of(key)) for key in self._keys]
        self._holding = Counter(part for some in parts for part in some)
        postings = defaultdict(list)
        for number, some in enumerate(parts):
            for part, weight in self._vector(some).items():
                postings[part].append((number, weight))
        self._postings = {
            part: (np.array([n for n, _ in some]), np.array([w for _, w in some]))
            for part, some in postings.items()
        }

    def neighbours(self, key: str) -> list[tuple[Lesson, float]]:
        """The lessons whose names are most like `key`, with their cosines."""
        vector = self._vector(_parts(letters_of(key))) if self._keys else {}
        found = [(self._postings[part], weight) for part, weight in vector.items() if part in self._postings]
        if not found:
            return []
        cosines = np.bincount(
            np.concatenate([numbers for (numbers, _), _ in found]),
            np.concatenate([weights * weight for (_, weights), weight in found]),
        )
        near = np.flatnonzero(cosines >= _LEAST_ALIKE)
        best = near[np.argsort(-cosines[near], kind="stable")[:_NEIGHBOURS]].tolist()
        return [(lesson, float(cosines[at])) for at in best for lesson in self.by_key[self._keys[at]]]

    def weigh_similar(self, shortlist: Shortlist, neighbours: Sequence[tuple[Lesson, float]]) -> None:
        """Fill in the signals for a name that was not itself taught."""
        chosen: dict[str | None, float] = {}
        rejected: dict[str, float] = {}
        for lesson, cosine in reversed(neighbours):
            chosen[lesson.entity_id] = cosine
            rejected.update(dict.fromkeys(lesson.rejected, cosine))
        ids, given = [entity.id for entity in shortlist.entities], letters_of(shortlist.key)
        alike, listed = np.array([chosen.get(id, 0) for id in ids]), list(map(letters_of, shortlist.keys))
        shortlist["like a taught name"], shortlist["very like a taught name"] = alike, alike**4
        shortlist["like a rejected name"] = [rejected.get(id, 0) ** 4 for id in ids]
        shortlist["taught often"] = np.log1p([max(0, self._counts[id] - 1) for id in ids])
        shortlist["unusual extra"] = [self._extra.cost(given, other) for other in listed]
        shortlist["unusual dropped"] = [self._dropped.cost(other, given) for other in listed]
        shortlist["taught rewording"] = [self._rewording(given, other) for other in listed]

    def weigh_taught(self, shortlist: Shortlist) -> None:
        """Fill in the signals for a name that was. Lessons whose cells the row has overrule others."""
        lessons = self.by_key[shortlist.key]
        cells = {cell_digest(shortlist.key, cell) for _, cell in shortlist.row.columns}
        fitting = [one for one in lessons if cells.issuperset(one.cells) and (one.cells or not cells)]
        most = max((len(lesson.cells) for lesson in fitting), default=0)
        same = [lesson for lesson in fitting if len(lesson.cells) == most]
        general = [lesson for lesson in lessons if not lesson.cells]
        chosen = {lesson.entity_id for lesson in same or lessons}
        barred = {id for lesson in same or general for id in lesson.rejected} - chosen
        doubted = {id for lesson in lessons for id in lesson.rejected} - barred if not same else set()
        overlaps: dict[str | None, float] = defaultdict(float)
        for lesson in same or lessons:
            overlap = len(cells.intersection(lesson.cells)) / max(1, len(lesson.cells)) / (1 if same else 2)
            overlaps[lesson.entity_id] = max(overlaps[lesson.entity_id], overlap)
        ids = [entity.id for entity in shortlist.entities]
        shortlist["taught"] = [(id in chosen) * (1 if same or general else _OF_ANOTHER_ROW) for id in ids]
        shortlist["taught with these columns"] = [overlaps[id] for id in ids]
        if most:  # a person has seen these very codes
            for signal in ("code conflicts", "code unconfirmed"):
                shortlist[signal] *= 1 - shortlist["taught"]
        shortlist["rejected"] = [id in barred for id in ids]
        disputed = {id for lesson in same for id in lesson.rejected} & chosen
        shortlist["like a rejected name"] = [2.5 * (id in doubted or id in disputed) for id in ids]

    def _vector(self, parts: Sequence[str]) -> dict[str, float]:
        """TF-IDF, in which what people add freely (左侧) counts for little."""
        total = len(self._keys) + 10
        weights = {
            part: math.log(total / (self._holding[part] + 1)) * self._extra.kept(part) ** 0.5 / len(part)
            for part in parts
        }
        length = math.hypot(*weights.values()) or 1.0
        return {part: weight / length for part, weight in weights.items()}

    def _rewording(self, given: str, listed: str) -> float:
        """How much of what the listed name adds is known to stand for something that the given one has."""
        extra = [
            (self._swaps[one], self._extra.lost[one] + 2)
            for one in set(given).difference(listed)
            if one in self._swaps
        ]
        dropped = sorted(set(listed).difference(given)) if extra else []
        return sum(max(swaps[one] / count for swaps, count in extra) for one in dropped) / max(
            1, len(dropped)
        )


class _Habits:
    """How often each part of one name is absent from the other name of its lesson."""

    _DOUBT = 2  # lessons' worth of the average rate, with which each part starts

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._seen = Counter(part for own, _ in pairs for part in _parts(own))
        self.lost = Counter(part for own, other in pairs for part in _parts(own) if part not in other)
        rate = (sum(self.lost[part] for part in self._seen if len(part) == 1) + 1) / (
            sum(count for part, count in self._seen.items() if len(part) == 1) + 4
        )
        self._costs = {
            part: -math.log((self.lost[part] + self._DOUBT * rate) / (count + self._DOUBT) / rate)
            for part, count in self._seen.items()
            if len(part) == 1
        }

    def kept(self, part: str) -> float:
        return 1 - self.lost[part] / (self._seen[part] + self._DOUBT)

    def cost(self, own: str, other: str) -> float:
        """Above 0 if what is absent from `other` is usually kept, and below if it is usually lost."""
        return sum(self._costs.get(one, 0.0) for one in own if one not in other) / 3
