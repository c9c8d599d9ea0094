"""Fit what a labelled file allows, and say what was skipped."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nsp_el.defaults import FITTED_PARTS
from nsp_el.detection.fitting import fit_detection
from nsp_el.detection.weights import DetectionWeights
from nsp_el.errors import InputError
from nsp_el.files.labelled import LabelledText
from nsp_el.files.outputs import has_data, output_in
from nsp_el.fitting.ids import known_labels
from nsp_el.fitting.names import learn_names
from nsp_el.fitting.ranking import learn_ranking
from nsp_el.fitting.typing import learn_types
from nsp_el.kb.watching import Watch
from nsp_el.linking.labels import take_labels
from nsp_el.linking.linker import Linker
from nsp_el.linking.profile import INDEX, Profile
from nsp_el.names.labelled import LabelledName
from nsp_el.names.matcher import is_whole
from nsp_el.presets import find_preset
from nsp_el.ranking.ranker import Ranker
from nsp_el.retrieval.retriever import Retriever

# The fields of a profile that each part fills.
_FIELDS = {
    "detection": ("detection",),
    "ranking": ("precedents", "weights", "reranks_all"),
    "typing": ("types", "typed"),
    "names": ("names",),
}


@dataclass(frozen=True, slots=True)
class FitReport:
    """`folder` holds the profile, and `notes` has a line for each thing that was fitted or skipped."""

    folder: Path
    notes: tuple[str, ...]


def fit(
    linker: Linker,
    labelled: str | Path | Iterable[LabelledText] | Iterable[LabelledName],
    output: str | Path,
    *,
    only: str | Iterable[str] = (),
    seed: int = 0,
    overwrite: bool = False,
) -> FitReport:
    """Learn from `labelled`, a file or its records, and write a profile for `linker` to the folder `output`.

    `only` names the parts to fit: "detection", "ranking", "typing" or "names". `seed` samples a large file.
    The labels add to the profile in `output`, or else to the linker's. With `overwrite`, that in `output` is
    given up: all of it, or the parts that `only` names.
    """
    parts = {only} if isinstance(only, str) else set(only) or set(FITTED_PARTS)
    if unknown := parts - set(FITTED_PARTS):
        raise InputError(f"Cannot fit {min(unknown)!r}. Choose from {', '.join(FITTED_PARTS)}.")
    if not isinstance(linker.pipeline.ranker, Ranker):
        raise InputError("The paper preset has nothing to fit. Use another --preset.")
    texts, names = take_labels(labelled, linker.kb)
    if names and "names" not in parts:
        raise InputError("A table of names teaches only how to match names. Leave out --only.")
    known, notes = texts, list[str]()
    if "ranking" in parts and isinstance(linker.retriever, Retriever):
        known, notes = known_labels(linker.kb, texts)
    index = output_in(output, INDEX, True, [labelled] if isinstance(labelled, str | Path) else [])
    watch = Watch(linker.kb.path)
    with index.locked():  # from before it is read, or one of two fits would be lost
        start = _starting_profile(linker, Path(output), parts, overwrite)
        linker = linker if start is linker.profile else linker.with_profile(start)
        profile, said = _learn(linker, parts, texts, known, names, seed)
        watch.check()
        profile.save_locked(index)
    if start.folder == Path(output).resolve():
        said.append(f"These add to what {output} had. To start again, pass --overwrite.")
    return FitReport(Path(output), (*notes, *said))


def _starting_profile(linker: Linker, output: Path, parts: set[str], overwrite: bool) -> Profile:
    """What the labels add to."""
    own, is_whole_fit = linker.profile, parts == set(FITTED_PARTS)
    is_from_elsewhere = bool(own.fingerprint) and own.folder != output.resolve()
    if not has_data(output / INDEX) or (overwrite and is_from_elsewhere):
        return own
    if is_from_elsewhere:
        raise InputError(
            f"{output} holds a profile, and --profile names another. Drop --profile to add to the first, "
            "pass --overwrite to replace it, or choose another --output."
        )
    if overwrite and is_whole_fit:
        return Profile()
    there = Profile.load(output, frugal=find_preset(linker.preset).frugal)
    if there.fingerprint != linker.scorer.checkpoint.fingerprint:
        raise InputError(
            f"{output} holds a profile for the model {there.model}. Pass that as --model, start again with "
            "--overwrite and no --only, or choose another --output."
        )
    if not overwrite:
        return there
    blank = Profile()
    return replace(
        there, folder=None, **{name: getattr(blank, name) for part in parts for name in _FIELDS[part]}
    )


def _learn(
    linker: Linker,
    parts: set[str],
    texts: Sequence[LabelledText],
    known: Sequence[LabelledText],
    names: Sequence[LabelledName],
    seed: int,
) -> tuple[Profile, list[str]]:
    """The linker's profile with what the labels add. `known` is `texts` without the ids that the KB lacks."""
    profile, ranker, notes = linker.profile, linker.pipeline.ranker, []
    assert isinstance(ranker, Ranker)
    if texts and "detection" in parts:
        weights = _learn_detection(linker, texts)
        partial = "" if weights.complete else ", only to add names, as some mentions seem to be unmarked"
        notes.append(f"detection: fitted{partial}")
        profile = replace(profile, detection=weights)
    if texts and "ranking" in parts:
        ranked, said = learn_ranking(linker, ranker, known, seed=seed)
        notes += said
        profile = replace(profile, **{name: getattr(ranked, name) for name in _FIELDS["ranking"] if ranked})
    if texts and "typing" in parts:
        typing, note = learn_types(linker, texts, seed=seed)
        notes.append(note)
        profile = replace(profile, types=typing[0], typed=typing[1]) if typing else profile
    if profile.detection or profile.precedents or profile.types:
        profile = replace(profile, height=linker.pipeline.layer / linker.scorer.depth)
    if "names" in parts and (names := names or _bare_names(linker, known)):
        lessons, said = learn_names(linker.names, names, seed=seed)
        notes += said
        profile = replace(profile, names=lessons)
    checkpoint = linker.scorer.checkpoint
    return replace(profile, model=checkpoint.name, fingerprint=checkpoint.fingerprint), notes


def _learn_detection(linker: Linker, texts: Sequence[LabelledText]) -> DetectionWeights:
    flags = {text.complete for text in texts}
    complete = False if False in flags else None if None in flags else True
    examples = [(text.text, text.document().spans or ()) for text in texts]
    types = [[gold.types for gold in text.mentions] for text in texts]
    return fit_detection(
        linker.kb,
        examples,
        complete=complete,
        scorer=linker.scorer,
        layer=linker.pipeline.layer,
        types=types,
        earlier=linker.profile.detection,
    )


def _bare_names(linker: Linker, texts: Sequence[LabelledText]) -> list[LabelledName]:
    """A text that is one name will be matched as a name, so its label must teach the matcher."""
    bare = [(text.text.strip(), text.mentions[0].entity_id) for text in texts if is_whole(text.document())]
    return [LabelledName(name, answer) for name, answer in bare if answer is None or answer in linker.kb]
