"""The table of signals. To add one, write its function and give it a row."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from nsp_el.errors import InputError
from nsp_el.maths import logit
from nsp_el.ranking import signals
from nsp_el.ranking.weights import BIAS, RIVALS, Weights
from nsp_el.records.document import CandidateRecord, MentionRecord
from nsp_el.records.entity import spelt_otherwise

# When a signal is measured: after the one pass, from the labels, once repeats have voted, after re-ranking.
FIRST, PRECEDENT, REPEATS, RERANKED = "first", "precedent", "repeated", "reranked"
IN_VIEW = "in_view"  # only for another name of a person, once the full names have been ranked


@dataclass(frozen=True, slots=True)
class Signal:
    """One kind of evidence. `measure` takes a `MentionRecord`, and gives a number for each of its candidates.

    `ranking` is its weight between candidates, and `linking` its weight against NIL, both in log-odds. `fit`
    starts from them. `name` is its key in explanations and profiles, and `meaning` says what it is in a line.
    `stage` says when it is measured; leave it as it is.
    """

    name: str
    measure: Callable[[MentionRecord], Any]
    ranking: float = 0.0
    linking: float = 0.0
    _: KW_ONLY
    meaning: str = ""
    stage: str = FIRST


def _each(value: Callable[[CandidateRecord], float]) -> Callable[[MentionRecord], list[float]]:
    return lambda mention: list(map(value, mention.candidates))


def _all(value: Callable[[MentionRecord], float]) -> Callable[[MentionRecord], list[float]]:
    return lambda mention: [value(mention)] * len(mention.candidates)


# A row with no weights has them in the model's folder, and is measured only if it does. No set that was
# fitted on has the others' evidence, so theirs are set by reasoning, unless the folder has its own.
# fmt: off
SIGNALS = (
    Signal("types", signals.types, meaning="Whether the mention seems to be this kind of thing"),
    Signal("vector", signals.vector, meaning="How well the mention fits the description"),
    Signal("context", signals.context, meaning="How well the sentences around it fit the description"),
    Signal("defined", signals.defined, meaning="Whether the name is used here as it is for this entity"),
    Signal("overlap", signals.overlap, meaning="Words that the text shares with the entity's record"),
    Signal("characters", signals.characters, meaning="Characters that the text shares with the description"),
    Signal("proper", signals.proper, meaning="Whether it is a proper name, as the entity's is"),
    Signal("common", signals.common, meaning="It is an ordinary word here, and the entity has a proper name"),
    Signal("person", signals.person, meaning="A person's name is often shared with people outside the KB"),
    Signal("inside", _all(lambda mention: mention.inside_chance), meaning="It is a piece of a longer name"),
    Signal("margin", _each(lambda one: one.margin), stage=RERANKED,
           meaning="How naturally the description follows the sentence"),
    Signal("ordinary", signals.ordinary, stage=RERANKED,
           meaning="That reading counts for less with an ordinary word"),
    Signal("masked", signals.masked, stage=RERANKED,
           meaning="Whether the sentence suggests the entity without its name"),
    Signal("masked_lm", _each(lambda one: one.expectedness), stage=RERANKED,
           meaning="Whether the description's words fit in the mention's place"),
    Signal("examples", signals.examples, 16.0, meaning="How like the entity's example sentences this one is"),
    Signal("popularity", signals.popularity, 0.7, meaning="How well known it is, beside its namesakes"),
    Signal("spelling", _each(lambda one: one.match.similarity - 1), 8.0, 8.0,
           meaning="The name is not exactly one of the entity's"),
    Signal("variant", lambda mention: spelt_otherwise(mention.name, mention.entities), -2.5,
           meaning="Another entity has the name in the very characters of the text"),
    Signal("guessed", signals.guessed, 0.0, -4.0, meaning="The name may be short for the entity's, or not"),
    Signal("distinctive", signals.distinctive, 0.0, 2.0, meaning="So long a name is seldom shared"),
    Signal("blank", signals.blank, 1.0, 1.5,
           meaning="The entity has no description, and is judged by its name and type"),
    Signal("named", signals.named, 1.5, 1.0, meaning="The text has a longer name of the entity too"),
    Signal("code", _each(lambda one: one.coded), 6.0, 6.0, meaning="Its code follows in brackets"),
    Signal("related", _each(lambda one: one.support), 4.0, 1.5,
           meaning="The text names the entity's parent, neighbours or other relatives"),
    Signal("misplaced", _each(lambda one: one.misplaced), -8.0, -10.0,
           meaning="The text puts the name under another parent, or in another country"),
    Signal("introduced", _each(lambda one: one.introduced), 12.0,
           meaning="The words that introduce this mention of a repeated name suit the entity"),
    Signal("contradicted", _each(lambda one: one.contradicted), -2.0, -5.0,
           meaning="The text states a job or a home that is not the entity's"),
    Signal(REPEATS, _each(lambda one: one.elsewhere), 2.0, 2.0, stage=REPEATS,
           meaning="The name means the entity elsewhere in the text"),
    Signal(IN_VIEW, _each(lambda one: logit(one.in_view)), 1.0, 1.0, stage=IN_VIEW,
           meaning="It is another name of a person whom the text has in view"),
    Signal("prior", signals.prior, 1.0, stage=PRECEDENT,
           meaning="How often you chose this entity for the name"),
    Signal("link_prior", signals.link_prior, 0.0, 1.0, stage=PRECEDENT,
           meaning="Whether you more often linked the name or turned this entity down"),
    Signal("usage", _each(lambda one: one.precedent.likeness), 8.0, stage=PRECEDENT,
           meaning="How like the mentions that you linked to it this one is"),
    Signal("link_usage", _each(lambda one: one.precedent.likeness - one.precedent.nil_likeness), 0.0, 4.0,
           stage=PRECEDENT, meaning="Whether it is more like those, or those that you did not link"),
    Signal("unanimous", _each(lambda one: bool(one.precedent.chosen) - bool(one.precedent.rejected)),
           1.0, 1.5, stage=PRECEDENT,
           meaning="You always chose this entity for the name, or never did"),
    Signal("labelled", _each(lambda one: one.precedent.here), 12.0, 12.0, stage=PRECEDENT,
           meaning="You labelled the name among these very words"),
)
# fmt: on


def signal_table(own: Iterable[Signal]) -> tuple[Signal, ...]:
    """The built-in signals, and then a caller's."""
    table: tuple[Signal, ...] = SIGNALS
    for signal in own:
        if not (isinstance(signal, Signal) and callable(signal.measure)):
            raise InputError(f"Expected a Signal(name, function, ranking, linking), not {signal!r:.60}.")
        if signal.name in (BIAS, RIVALS, *(other.name for other in table)):
            raise InputError(f"There is a signal called {signal.name!r} already. Give yours another name.")
        if signal.stage not in (FIRST, RERANKED):
            raise InputError(
                f"The signal {signal.name!r} has an unknown stage, {signal.stage!r}. Leave it out."
            )
        table += (signal,)
    return table


def measure(mention: MentionRecord, table: Sequence[Signal], stage: str) -> None:
    for signal in table:
        if signal.stage == stage:
            values = np.asarray(signal.measure(mention), float)
            if values.shape != (len(mention.candidates),) or not np.isfinite(values).all():
                raise InputError(
                    f"The signal {signal.name!r} must give a finite number for each of the "
                    f"{len(mention.candidates)} candidates of {mention.name!r:.40}, not {values!r:.60}."
                )
            mention.signals[signal.name] = values


def built_in_weights(table: Sequence[Signal], fitted: Mapping[str, Any]) -> tuple[Weights, Weights]:
    """For the first stage and the second: a model's `fitted` weights, and the table's for other signals."""

    def weights(stage: str, rows: Sequence[Signal]) -> Weights:
        # A caller's signal keeps even a weight of zero, for `fit` to move.
        ranking = {one.name: one.ranking for one in rows if one.ranking or one not in SIGNALS}
        linking = {one.name: one.linking for one in rows if one.linking or one not in SIGNALS}
        return Weights.from_dict(fitted[stage]).over(Weights(ranking, linking, 0.0))

    return weights("first", [one for one in table if one.stage != RERANKED]), weights("second", table)


def weighed(table: Sequence[Signal], *stages: Weights) -> tuple[Signal, ...]:
    """The signals that have a weight, and so are worth measuring."""
    names = {name for weights in stages for name in (*weights.ranking, *weights.linking)}
    return tuple(signal for signal in table if signal.name in names)
