"""Which of a table's columns, or of a JSON record's keys, holds which field of an entity."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.cells import header_key, is_placeholder
from nsp_el.files.fields import as_text
from nsp_el.files.records import Record
from nsp_el.kb.formats import Found, NewAliases
from nsp_el.kb.formats.aliases import AliasCell, with_aliases_parted
from nsp_el.kb.formats.native import parse_aliases, parse_examples, parse_pairs, parse_record, written_list

logger = logging.getLogger(__name__)

Columns = Sequence[tuple[str, str]]  # (field, header)
Positions = dict[str, list[int]]

# Best first. A field takes its best free column, except that those in `LISTS` take all of their own.
HEADERS = {
    field: names.split()
    for field, names in {
        "id": "id entity_id subject_id kb_id qid 实体id 实体编号 编号 編號 标识 "
        "代码 代碼 编码 股票代码 证券代码 code 序号",
        "name": "name entity_name subject label title 名称 名稱 实体名称 实体 名字 姓名 "
        "证券简称 股票简称 公司简称 公司名称 企业名称 简称",
        "aliases": "aliases alias synonyms full_name short_name 别名 別名 别称 別稱 又名 同义词 "
        "曾用名 简称 全称 证券简称 股票简称 公司简称 公司名称 企业名称 公司全称",
        "description": "description desc 描述 义项描述 义项 释义 说明 說明",
        "summary": "summary abstract 摘要 简介 簡介 介绍 公司简介 text",
        "facts": "facts",
        "type": "type types entity_type category 类型 類型 实体类型 类别 類別 分类",
        "popularity": "popularity 热度 熱度 流行度 知名度 权重",
        "parent": "parent parent_id parent_code 上级id 上级编号 上级代码 上级编码 父级id 父id 上级 上級 父级",
        "relations": "relations",
        "examples": "examples example 例句",
        "alias_of": "alias_of",
        "merged": "merged",
    }.items()
}
LISTS = ("aliases", "facts", "relations", "examples")
_KEYS = {field: list(map(header_key, names)) for field, names in HEADERS.items()}
_FOR_THE_EYE = ("mention_count", "text_count", "nearest_entities", "seen_in")  # in the sheet of `kb missing`


def check_columns(columns: Columns) -> None:
    given = [field for field, _ in columns]
    for field in given:
        if field not in HEADERS:
            raise InputError(f"--column: {field!r} is not a field. The fields are: {', '.join(HEADERS)}.")
        if field not in LISTS and given.count(field) > 1:
            raise InputError(f"--column: {field} can come from only one column.")


def assign(headers: Sequence[str], columns: Columns, *, guess: bool = True) -> Positions:
    """The positions that each field is read from. Without `guess`, a field goes only by its own name."""
    keys = list(map(header_key, headers))
    stems = [re.sub(r"\d+$", "", key) for key in keys] if guess else keys  # 别名1, 别名2

    def find(wanted: Iterable[str], among: list[str]) -> list[int]:
        return [at for name in wanted for at, key in enumerate(among) if key == name]

    positions = {
        field: find((header_key(header) for to, header in columns if to == field), keys) for field in HEADERS
    }
    settled = {field for field, _ in columns} - set(LISTS)
    for field in HEADERS:
        if field not in settled:
            taken = {at for found in positions.values() for at in found}
            found = find(_KEYS[field] if guess else _KEYS[field][:1], stems if field in LISTS else keys)
            free = [at for at in found if at not in taken]
            positions[field] += free if field in LISTS else free[:1]
    for field in {"id", "name"} - settled:  # one column may have to serve as both
        positions[field] = positions[field] or find(_KEYS[field], keys)[:1]
    return {field: found for field, found in positions.items() if found}


def gather(
    headers: Sequence[str], values: Sequence[Any], positions: Mapping[str, list[int]], place: str
) -> dict[str, Any]:
    """One of our own records, from the values under these headers, for `parse_gathered`."""
    record: dict[str, Any] = {}
    for field, found in positions.items():
        if field in LISTS:
            record[field] = [item for at in found for item in _items(field, headers[at], values[at], place)]
        else:
            record[field] = values[found[0]]
    return record


def _items(field: str, header: str, value: Any, place: str) -> Iterable[Any]:
    if field == "aliases":
        is_typed = isinstance(value, str) and value and written_list(value) is None
        return [AliasCell(header, value)] if is_typed else parse_aliases(value, place)
    if field == "examples":
        return parse_examples(value, place)
    if header_key(header) == field:
        return parse_pairs(value, field, place)
    # Any other column holds one fact or relation, which its header names.
    if field == "relations":
        return [(header, entity_id) for entity_id in parse_aliases(value, place)]
    texts = (as_text(one, header, place) for one in (value if isinstance(value, list) else [value]))
    return [(header, text) for text in texts if not is_placeholder(text)]


def parse_gathered(records: Iterable[Record | str]) -> Iterator[Found | NewAliases]:
    """What `gather` gave, as entities. A string says why a record was left out, and passes through."""
    for item in with_aliases_parted(records):
        yield item if isinstance(item, str) else parse_record(item[1], item[0])


def report_unused(what: str, headers: Collection[str]) -> None:
    if unused := [header for header in headers if header not in _FOR_THE_EYE]:
        logger.warning(
            "%s left out: %.300s. To use one, pass --column FIELD=HEADER.", what, ", ".join(unused)
        )
