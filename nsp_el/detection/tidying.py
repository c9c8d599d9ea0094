"""What a span of the head's must look like to be a name that no KB vouches for."""

import re
from itertools import pairwise

from nsp_el.detection.occurrences import closed
from nsp_el.detection.proposals import Survey
from nsp_el.records.results import Span
from nsp_el.text.normalise import HAN

_WITHOUT_STRAY_MARKS = re.compile(r"(?:\*(?=st))?[^\W_](?:.*[^\W_])?[+#]*")
_NO_NAME = re.compile(
    r"""[^\w ·.'&*+#:()“”"-]|_"""  # a separator or a symbol
    r"|^[a-z]$|^[\d.]+$"
    "|^[我本该贵各全][国省市州县区校院行]$|^国[内外]$|^[各外本该]$"
)
# These set a KB name apart from a note or from other words: 红楼梦(二), 孙剑锋 地质出版社.
_NOTE = re.compile(r" ?\([^()]*\)$")
_SPACE = re.compile(f"(?<=[{HAN}]) (?=[{HAN}\\d])")


def tidy_name(survey: Survey, span: Span, kind: str) -> Span | None:
    """The span without stray marks at its ends and with its brackets closed, or None if it is no name."""
    if span in survey.known or span in survey.titles:
        return span
    name = _WITHOUT_STRAY_MARKS.search(survey.text, *span)
    if not name or _NO_NAME.search(name[0]) or (len(name[0]) == 1 and kind not in ("Location", "Person")):
        return None
    if not (whole := closed(survey.text, *name.span())):
        return None

    def is_known(start: int, end: int) -> bool:
        return (start, end) in survey.known and not survey.is_ordinary(start, end)

    spaces = [found.start() for found in _SPACE.finditer(survey.text, *whole)]
    if spaces and any(
        is_known(left + 1, right) for left, right in pairwise([whole[0] - 1, *spaces, whole[1]])
    ):
        return None
    note = _NOTE.search(survey.text, *whole)
    return None if note and kind != "Organization" and is_known(whole[0], note.start()) else whole
