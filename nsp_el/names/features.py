"""Describe two names and their leftovers in named features, for the judge to weigh. Arguments are keys."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import OSA, Prefix

from nsp_el.names.leftovers import FORM, Leftover, Token, leftovers, text_of, tokens_of
from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import is_region, parts_of, place_parts, split_region
from nsp_el.text.sounds import sounds_of


def features(given: str, listed: str, kind: str) -> list[list[str]]:
    """Those of the two names as a whole, and then each leftover's. `kind` is the entity's type or ""."""
    left = leftovers(given, listed)
    own, other = ([one for one in tokens_of(key) if not one.part] for key in (given, listed))
    main = [one for one in left if not one.part]
    extra = [token for one in main for token in one.extra]
    dropped = [token for one in main for token in one.dropped]
    shape = " ".join(f"{one.place[0]}{'+' * bool(one.extra)}{'-' * bool(one.dropped)}" for one in main[:4])
    forms = [text_of([one for one in tokens_of(key) if one.part == FORM]) for key in (given, listed)]
    stems = text_of(own), text_of(other)
    first_run = max(Prefix.similarity(stems[0], one) for one in (stems[1], split_region(stems[1])[1]))
    dotted = listed.split("·")
    whole = [
        f"type {kind}",
        f"shape {shape}",
        f"shared {min(len(own) - len(extra), 9)}",
        f"given {min(len(own), 9)}",
        f"listed {min(len(other), 12)}",
        f"extra {min(len(extra), 4)}",
        f"dropped {min(len(dropped), 6)}",
        f"forms {bool(forms[0])} {bool(forms[1])}",
        f"forms {forms[0]} {forms[1]}",
        f"first run {min(first_run, 4)} of {min(len(own), 5)}",
        f"dots {'·' in given} {'·' in listed}",
        f"dotted part {dotted.index(given) - len(dotted) if given in dotted else ''}",
        f"latin {given.isascii()} {listed.isascii()}",
        *_word_features(other, dropped),
        *_part_features(given, listed),
    ]
    for side, stem in zip(("given", "listed"), stems, strict=True):
        whole += [f"{side} {name}" for name in _kinds(stem)]
        whole += [f"{side} ends {stem[-size:]}" for size in (1, 2)] + [f"{side} starts {stem[:1]}"]
    return [whole, *(list(_leftover_features(one, left)) for one in left)]


def _part_features(given: str, listed: str) -> Iterator[str]:
    own, other = parts_of(given), parts_of(listed)
    places = place_parts(given), place_parts(listed)
    if own.branch != other.branch:
        yield f"branches {bool(own.branch)} {bool(other.branch)}"
    elif own.stem == other.stem:
        yield from ("same stem", f"same stem, marks {bool(own.marks)} {bool(other.marks)}")
    elif own.core == other.core:
        yield f"same core, regions {bool(own.region)} {bool(other.region)}"
    elif places[0][0] in (places[1][0], listed) or given == places[1][0]:
        yield from ("same place", f"same place {places[0][1][-1:]} {places[1][1][-3:]}")
    if "·" in given and "·" in listed:
        ends = zip(*(key.split("·")[:: key.count("·")] for key in (given, listed)), strict=True)
        yield f"first and last names {' '.join(str(min(OSA.distance(*pair), 2)) for pair in ends)}"
    for part in ("region", "notes", "branch", "codes"):
        if (ours := getattr(own, part)) and (theirs := getattr(other, part)):
            yield f"same {part} {ours == theirs}"


def _word_features(listed: Sequence[Token], dropped: Sequence[Token]) -> Iterator[str]:
    """An abbreviation takes a little of each word, and a generic name keeps only the commonest words."""
    kept = Counter((one.start, one.word) for one in listed) - Counter(
        (one.start, one.word) for one in dropped
    )
    shortened = sum(count < len(word) for (_, word), count in kept.items())
    yield f"words shortened {min(shortened, 4)}"
    yield f"words left out {min(len({one.start for one in listed}) - len(kept), 4)}"
    commonness = [_commonness(word) for (_, word), count in kept.items() if count == len(word)]
    yield f"rarest word kept {min(commonness, default='')}"


def _leftover_features(one: Leftover, every: Sequence[Leftover]) -> Iterator[str]:
    change = f"{'+' * bool(one.extra)}{'-' * bool(one.dropped)}{one.part}"
    where = f"{change} {one.place}"
    yield from (where, f"{change} after {one.before}", f"{change} before {one.after}")
    for sign, tokens, opposite in (("+", one.extra, "dropped"), ("-", one.dropped, "extra")):
        if not tokens:
            continue
        text = text_of(tokens)
        elsewhere = {
            token.meaning for other in every if other is not one for token in getattr(other, opposite)
        }
        unmoved = [token for token in tokens if token.meaning not in elsewhere]
        if len(unmoved) < len(tokens):
            yield f"{sign} moved, but for {min(len(unmoved), 2)}"
        if not unmoved:
            continue
        yield from (f"{sign}{where} {trait}" for trait in (min(len(tokens), 6), *_kinds(text)))
        yield from (f"{sign} is {text}", f"{sign}{where} is {text}", f"is {text}")
        yield from (f"{sign} ends {text[-1]}", f"{sign} ends {text[-2:]}", f"{sign} starts {text[0]}")
        yield from (f"{sign} has {token.text}" for token in unmoved[:8])
        yield from (f"{sign} has {kind}" for kind, _ in groupby(map(_class, unmoved)))
        yield from (f"{sign} joins {one.before}{text[0]}", f"{sign} joins {text[-1]}{one.after}")
        for word in dict.fromkeys(token.word for token in tokens[:8]):
            # A slip seldom makes a word, and a short name seldom ends inside one.
            how = "a lone character" if len(word) == 1 else "a word" if word in text else "part of a word"
            yield f"{sign}{change} {how}"
            if len(word) > 1:
                yield from (f"{sign} {how} {word}", f"{sign} {how} {lexicon().tag(word)}")
    if one.extra and one.dropped:
        texts = text_of(one.extra), text_of(one.dropped)
        yield f"swap {' '.join(sorted(texts))}"
        yield f"swap {_likeness(*texts)}"


def _class(token: Token) -> str:
    if token.meaning[0].isdigit():
        return "a code" if len(token.text) > 3 else "digits" if token.text.isdigit() else "a numeral"
    if token.text.isascii() and token.text.isalpha():
        return f"letters {min(len(token.text), 4)}"
    return "a character" if token.text.isalnum() else "a sign"


def _kinds(text: str) -> Iterator[str]:
    """What a piece of text is, as far as the table of regions and the dictionary can tell."""
    if is_region(text):
        yield "a region"
    elif any(is_region(text[:size]) for size in (2, 3)):
        yield "starts with a region"
    if place_parts(text)[1]:
        yield "a place"
    if len(text) > 1:
        yield from (f"tag {lexicon().tag(text)}", f"frequency {_commonness(text)}")


def _commonness(word: str) -> int:
    """From 0 for no word of the dictionary's, or a lone character, to 5 for an everyday word."""
    return min((lexicon().frequency(word).bit_length() + 2) // 3, 5) if len(word) > 1 else 0


def _likeness(extra: str, dropped: str) -> str:
    if extra.isascii() and dropped.isascii():
        return f"spelt {min(OSA.distance(extra, dropped), 3)} of {min(len(dropped) // 2, 5)}"
    if len(extra) != len(dropped):
        return "unlike"
    pairs = [(sounds_of(a), sounds_of(b)) for a, b in zip(extra, dropped, strict=True)]
    if all(ours & theirs for ours, theirs in pairs):
        return "sounds the same"
    for name, part in (("starts", 0), ("rhymes", 1)):
        if all({one[part] for one in ours} & {one[part] for one in theirs} for ours, theirs in pairs):
            return f"{name} the same"
    return "unlike"
