"""Short readings of one name: in a definition, in an example, or masked."""

from nsp_el.records.results import Span
from nsp_el.scoring.reading import Reading, single
from nsp_el.scoring.scorer import Scorer

_NAME_TOKENS = 24
_EXAMPLE_SIDE = 20  # characters of an example on each side of the name
_MASKED_SIDE = 16  # tokens
_CHARACTERS_PER_TOKEN = 12  # an upper bound, so that a long summary is not tokenised whole


def definition(scorer: Scorer, name: str, gloss: str, tokens: int) -> Reading:
    """ "Name is gloss", with a span for each. At most `tokens` of the gloss are read."""
    word, meaning = (
        _ids(scorer, name, _NAME_TOKENS) or [scorer.tokenizer.unknown],
        _ids(scorer, gloss, tokens),
    )
    lead = [*word, *scorer.tokenizer.encode("是" if scorer.knows_chinese else "is")]
    spans = [(0, len(word)), (len(lead), len(lead) + max(1, len(meaning)))]
    return single(scorer.tokenizer, [*lead, *meaning], spans=spans)


def usage(scorer: Scorer, sentence: str, span: Span) -> Reading:
    """An example sentence, with a span for the name in it."""
    reach = _EXAMPLE_SIDE * (1 if scorer.knows_chinese else 4)
    start, end = span
    left = _ids(scorer, sentence[max(0, start - reach) : start], reach)
    word = _ids(scorer, sentence[start:end], _NAME_TOKENS) or [scorer.tokenizer.unknown]
    right = _ids(scorer, sentence[end : end + reach], reach)
    return single(scorer.tokenizer, [*left, *word, *right], spans=[(len(left), len(left) + len(word))])


def masked(scorer: Scorer, text: str, span: Span, *, predict: bool = False) -> Reading:
    """The text around a name, with a span for the masks in its place. `predict` asks what they hide."""
    (start, end), tokenizer = span, scorer.tokenizer
    before = text[max(0, start - _MASKED_SIDE * _CHARACTERS_PER_TOKEN) : start]
    left = tokenizer.encode(tokenizer.tidy(before))[-_MASKED_SIDE:]
    place = range(len(left), len(left) + max(1, len(_ids(scorer, text[start:end], _NAME_TOKENS))))
    right = _ids(scorer, text[end : end + _MASKED_SIDE * _CHARACTERS_PER_TOKEN], _MASKED_SIDE)
    ids = [*left, *[tokenizer.mask] * len(place), *right]
    return single(tokenizer, ids, spans=[(place.start, place.stop)], masks=place if predict else ())


def _ids(scorer: Scorer, text: str, tokens: int) -> list[int]:
    return scorer.tokenizer.encode(scorer.tokenizer.tidy(text[: tokens * _CHARACTERS_PER_TOKEN]))[:tokens]
