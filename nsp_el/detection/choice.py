"""One choice among the KB's names and those that the head sees."""

from collections import Counter
from itertools import pairwise

from nsp_el.detection.partial_names import partial_names
from nsp_el.detection.proposals import Proposal, Survey
from nsp_el.detection.tags import Tagging
from nsp_el.detection.tidying import tidy_name
from nsp_el.records.results import Span
from nsp_el.text.name_parts import parts_of, place_parts

# The chance of being a whole name that a span needs: any span, one that the KB or
# the rest of the text vouches for, and one that is only to be offered to fitted weights.
_SURE, _VOUCHED, _POSSIBLE = 0.65, 0.2, 0.1
_THINGS, _SURE_THING = ("Work", "Brand"), 0.9  # the head has seen few of these, and overrates them
# A KB name gives way when the chance that a name runs across one of its ends is greater than this.
_ORDINARY_WORD_YIELDS, _NAME_YIELDS, _LONG_NAME_YIELDS = 0.85, 0.9, 0.995
_LONG_NAME = 6
_SHORTEST_CODE = 5  # fewer digits are a year or a count, unless the head sees a name
_LONGEST_FULL_NAME = 24


class Selection:
    """The survey's proposals as the head judges them, with the head's own, and those that are chosen."""

    def __init__(self, survey: Survey, tagging: Tagging) -> None:
        self._survey, self._tagging = survey, tagging
        self._names = self._seen()
        found = {(p.start, p.end): p for p in survey.proposals if p.reason != "noun"}
        self._documents = {
            offset: span for span, p in found.items() if p.reason == "document" for offset in range(*span)
        }
        self._cuts: dict[int, float] = {}
        self._split_runs()
        # A KB name gives way only to a name that could be chosen.
        self._inner = {
            offset
            for (start, end), (kind, chance) in self._names.items()
            if chance >= (_SURE_THING if kind in _THINGS else _VOUCHED)
            for offset in range(start + 1, end)
        }
        found = {span: self._judged(proposal) for span, proposal in found.items()}
        vouched = self._parts_of_names(found)
        for (start, end), (kind, chance) in self._names.items():
            if (start, end) not in found:
                name = survey.text[start:end]
                sure = chance >= (_VOUCHED if name in vouched else _SURE_THING if kind in _THINGS else _SURE)
                found[start, end] = Proposal(start, end, name, False, "name" if sure else "")
        self.chosen = survey.choose(found.values())
        self.chosen.update(parts := partial_names(survey, self.chosen))
        self.proposals = sorted((found | {(one.start, one.end): one for one in parts}).values())

    def name(self, proposal: Proposal) -> tuple[str, float]:
        """The head's type for the span, if it sees a name there, and its chance of being a whole name."""
        seen = self._names.get((proposal.start, proposal.end))
        return seen or ("", self._tagging.whole(self._survey.original_span(proposal))[1])

    def broken(self, proposal: Proposal) -> float:
        """The chance that a name runs across one of the span's ends."""
        ends = zip((proposal.start, proposal.end), self._survey.original_span(proposal), strict=True)
        chance = max(
            self._tagging.joined(original) - self._cuts.get(offset, 0.0) for offset, original in ends
        )
        if title := self._documents.get(proposal.start):  # a document's title hides no name
            chance -= self._names.get(title, ("", 0.0))[1]
        return max(0.0, chance)

    def known_form(self, proposal: Proposal) -> Proposal | None:
        """A KB name itself, or the one that a name is without its suffix or marks: 华为 for 华为公司."""
        if proposal.known:
            return proposal
        for name in (parts_of(proposal.name).stem, place_parts(proposal.name)[0]):
            start = proposal.start + proposal.name.find(name)
            if name in proposal.name and (start, start + len(name)) in self._survey.known:
                return Proposal(start, start + len(name), name, True, proposal.reason)
        return None

    def _seen(self) -> dict[Span, tuple[str, float]]:
        names: dict[Span, tuple[str, float]] = {}
        for original, kind, chance in self._tagging.names(_POSSIBLE):
            span = tidy_name(self._survey, self._survey.normalised_span(original), kind)
            if span and self._survey.is_whole(*span):
                names[span] = kind, min(1.0, chance + names.get(span, ("", 0.0))[1])
        return names

    def _split_runs(self) -> None:
        """A run of places, or of the KB's organisations, hands its chance on to each of them."""
        survey = self._survey
        for (start, end), (kind, chance) in list(self._names.items()):
            split = {"Location": survey.place_cuts, "Organization": survey.company_cuts}.get(kind)
            if split and (cuts := split(start, end)):
                del self._names[start, end]
                for cut in cuts:
                    self._cuts[cut] = self._cuts.get(cut, 0.0) + chance
                for part in pairwise([start, *cuts, end]):
                    if survey.is_whole(*part):
                        self._names[part] = kind, min(1.0, chance + self._names.get(part, ("", 0.0))[1])

    def _judged(self, proposal: Proposal) -> Proposal:
        survey, span = self._survey, (proposal.start, proposal.end)
        if proposal.reason in ("title", "document"):
            return proposal
        chance = self._names.get(span, ("", 0.0))[1]
        if chance >= (_VOUCHED if len(proposal.name) > 1 else _SURE):
            proposal = proposal._replace(reason="words")
        elif proposal.name.isdigit() and len(proposal.name) < _SHORTEST_CODE:
            proposal = proposal._replace(reason="")
        elif not proposal.reason and survey.is_half_of_compound(*span):
            proposal = proposal._replace(reason="compound")  # the head tells 美元汇率 from 北京大学
        if not proposal.reason or self._inner.isdisjoint(span):
            return proposal
        if survey.is_ordinary(*span):
            limit = _NAME_YIELDS if chance >= _VOUCHED else _ORDINARY_WORD_YIELDS
        else:
            limit = _NAME_YIELDS if len(proposal.name) < _LONG_NAME else _LONG_NAME_YIELDS
        return proposal if self.broken(proposal) <= limit else proposal._replace(reason="")

    def _parts_of_names(self, found: dict[Span, Proposal]) -> set[str]:
        """Whatever might repeat or shorten a name of this text, as 茅台 does 贵州茅台."""
        names = {
            self._survey.text[slice(*span)] for span, (_, chance) in self._names.items() if chance >= _SURE
        }
        names |= {p.name for span, p in found.items() if p.reason and span in self._names}
        counts = Counter(self._survey.text[slice(*span)] for span in self._names)
        return {
            name[start:end]
            for name in names
            if len(name) <= _LONGEST_FULL_NAME
            for start in range(len(name))
            for end in range(start + 2, len(name) + 1)
            if end - start < len(name) or counts[name] > 1
        }
