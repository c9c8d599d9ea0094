"""What a text states about a name where it uses it, in the text's own spelling."""

import re
from collections.abc import Sequence

from nsp_el.growing.common_words import is_generic
from nsp_el.records.results import Mention
from nsp_el.text.introductions import are_apart, regions_in, stated_home, stated_job
from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import is_region, place_parts
from nsp_el.text.normalise import normalise, normalise_with_offsets

PERSON, PLACE, ORGANISATION = "Person", "Location", "Organization"
BODIES = (ORGANISATION, "Brand", "Website")

_REACH = 80  # characters that are read on each side of a name
_NEIGHBOURS = 8  # mentions that are looked at on each side of it
_WORKPLACE_GAP = 3  # the most characters between two names in one job
_BRACKETS = r"(?:[》”」\"]? ?\([^()]*\))*"
# 是一家做电池的公司, 是国内最大的电池厂. Without the classifier or 的, 是 mostly starts a remark: 是不会同意.
_KIND = re.compile(
    rf"{_BRACKETS}(?:,?(?:成立|创立|创建|创办|始建|位于)[^,。;]{{2,14}})?,?(?:是|系|作为)"
    r"(?:一[家座所个间条款部本支种]([\w、·]{2,30})|([\w、·]{2,22}的\w{2,10}))(?=[,。;]|$)"
)
_BUSINESS = re.compile(
    rf"(?:^{_BRACKETS}[,的]?|[,。;](?:[该本]?公司的?|其)?)"
    r"((?:主营(?:业务[为是:]|业务包括|(?!业务|收入))|(?:主要|专业|专门)(?:从事|生产|经营|研发|销售)|专注于)[\w、]{2,30})"
)
_KIND_BEFORE = re.compile(
    r"\w{2,10}(?:(?:制造|生产|供应|运营|开发|服务|零售|厂)商|巨头|龙头(?:企业)?)(?=[“「\"]?$)"
)
_SEAT = re.compile(
    rf"^{_BRACKETS}(?:[^。;]{{0,30}},)?(?:总部)?(?:位于|地处|坐落[于在]|设在|隶属于?)(\w{{2,16}})(?<!的)(?=[,。;]|$)"
)
_YEARS = re.compile(r"^[\d一二两三四五六七八九十几多半]+年(?!级)的?")  # as in 当了十年教授
_NAMED_AFTER_JOB = re.compile("(?:名?叫做?|是)$")
# The clauses in between must have no subject of their own, as far as a pronoun or a quotation shows one.
_LATER_PREDICATE = re.compile(
    r"(?:[^。;:!?“”「」我你他她]{0,30}?(?:,|。(?=[他她]))[他她]?)??(?:现在?|目前|如今|曾经?|一直)?"
    r"(?:在(?P<workplace>\w{2,16}?)里?(?:担任|[当做任])|是|担任)(?:一?[名位个])?(?P<job>\w{2,20})(?=[,。;])"
)
_SEAT_BEFORE = re.compile(r"(?:位于|地处|坐落[于在])(\w{2,12})的$")


def stated_at(text: str, mentions: Sequence[Mention], at: int) -> tuple[str, str]:
    """The role and the home that are stated at one of a text's `mentions`. Either may be empty.

    A person's role is a job. A thing's is what it is or does.
    """
    mention, earlier = mentions[at], mentions[max(0, at - _NEIGHBOURS) : at]
    later = mentions[at + 1 : at + 1 + _NEIGHBOURS]
    if mention.type == PERSON:
        span = mention.start, mention.end
        job, home = (_as_written(read(text, span), text, mention) for read in (stated_job, stated_home))
        stop = next((one.start for one in later if one.type == PERSON), len(text))
        job = job or _as_written(_job_further_on(text, mention, stop), text, mention)
        return _with_whole_names(_YEARS.sub("", job), text, mention, earlier), home
    # The text is read no further than where it turns to another thing.
    rivals = (one.start for one in later if one.type not in (PERSON, PLACE) and one.text not in mention.text)
    stop = min(next(rivals, len(text)), mention.end + _REACH)
    before = normalise(text[max(0, mention.start - _REACH // 4) : mention.start].rpartition("\n")[2])
    after = normalise(text[mention.end : stop].partition("\n")[0])
    if stop < len(text) and "\n" not in text[mention.end : stop]:
        after += "…"  # which keeps a phrase that was cut short from being taken for a whole one
    if is_region(normalise(mention.text)):  # what a text says of 中国 is a remark, and no definition
        return "", ""
    seat = _SEAT.match(after) or _SEAT_BEFORE.search(before)
    role, home = (_as_written(one, text, mention) for one in (_role(before, after), seat[1] if seat else ""))
    return role, home or (earlier[-1].text if earlier and _lies_in(mention, earlier[-1]) else "")


def _job_further_on(text: str, person: Mention, stop: int) -> str:
    """A job that is not next to the name: 校长是李明, 李明在医院当护士, or 李明开了十年车，是个老司机.

    The sentence is read up to `stop`, where it names someone else.
    """
    before = text[max(0, person.start - _REACH // 2) : person.start]
    if named := _NAMED_AFTER_JOB.search(before):
        return stated_job(
            f"{before[: named.start()]}{person.text}", (named.start(), named.start() + len(person.text))
        )
    after = normalise(text[person.end : min(stop, person.end + _REACH)].partition("\n")[0])
    if not (found := _LATER_PREDICATE.match(after)) or text[person.end :][:1] in "的和与、":
        return ""
    job = stated_job(f"{person.text}是{found['job']}。", (0, len(person.text)))
    return f"{found['workplace'] or ''}{job}" if job else ""


def _with_whole_names(job: str, text: str, person: Mention, earlier: Sequence[Mention]) -> str:
    """A job that stands before a person starts at the first name in it, after any other person's."""
    if not job or not text.endswith(job, 0, person.start):
        return job
    start = person.start - len(job)
    inside = [one for one in earlier if start < one.end <= person.start]
    people = [at for at, one in enumerate(inside) if one.type == PERSON]
    if people and text[inside[people[-1]].end] != "的":  # 李强的秘书 is a job
        start, inside = inside[people[-1]].end, inside[people[-1] + 1 :]
    # In 加沙危机加剧巴勒斯坦总统府发言人, a heading has run into the sentence.
    gaps = [at for at in range(1, len(inside)) if inside[at].start - inside[at - 1].end > _WORKPLACE_GAP]
    if inside := inside[max(gaps, default=0) :]:
        return text[inside[0].start : person.start]
    job = text[start : person.start] or job
    clause, _, rest = job.rpartition("的")
    return job if regions_in(normalise(clause)) or _is_workplace(clause) else rest


def _is_workplace(clause: str) -> bool:
    """社区诊所 is, before 的牙医. 关系密切 is not."""
    words = lexicon().cut(normalise(clause))[0]
    return len(clause) > 2 and not lexicon().tag(words[-1]).startswith(("a", "v", "t"))


def _lies_in(mention: Mention, before: Mention) -> bool:
    """Whether the name directly `before` says where this one is, as in 长春市朝阳区 and 杭州第一中学."""
    key, home = normalise(mention.text), normalise(before.text)
    if before.end != mention.start or before.type != PLACE or not (regions_in(home) or place_parts(home)[1]):
        return False
    if mention.type != PLACE:
        return is_generic(key)
    return bool(place_parts(key)[1]) or not are_apart(home, key)


def _role(before: str, after: str) -> str:
    if (found := _KIND.match(after)) and _ends_in_a_noun(kind := found[1] or found[2]):
        return kind
    if found := _BUSINESS.search(after):
        return found[1]
    if found := _KIND_BEFORE.search(before):
        words = lexicon().cut(found[0])[0]
        nouns = next((at for at in range(len(words), 0, -1) if not _may_qualify(words[at - 1])), 0)
        return "".join(words[nouns:]) if len(words) - nouns > 1 else ""
    return ""


def _ends_in_a_noun(phrase: str) -> bool:
    last = lexicon().cut(phrase.removesuffix("之一"))[0][-1]
    return lexicon().tag(last)[:1] in ("n", "j", "l", "")


def _may_qualify(word: str) -> bool:
    tag = lexicon().tag(word)
    return tag.startswith(("n", "a", "b", "j", "vn")) or word.isascii()


def _as_written(phrase: str, text: str, mention: Mention) -> str:
    """Find a normalised phrase near a `mention` again, since a normalised text is not fit to be shown."""
    if not phrase:
        return ""
    nearby = text[max(0, mention.start - _REACH) : mention.end + _REACH]
    normalised = normalise_with_offsets(nearby)
    at = normalised.text.find(phrase)
    return phrase if at < 0 else nearby[slice(*normalised.original_span(at, at + len(phrase)))]
