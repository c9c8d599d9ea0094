"""The property that a column's header or a fact's predicate names, so that the two can be paired."""

import functools
import re

from nsp_el.files.cells import header_key
from nsp_el.text.normalise import normalise

STOCK_CODE, CREDIT_CODE = "股票代码", "信用代码"
# Each line is one property under its usual names. The first stands for them all.
_PLACES = (
    "城市 市 地市 city",
    "省 省份 province state",
    "区县 区 县 county district",
    "国家 country",
    "地区 地域 区域 所在地 注册地 region location",
    "地址 住址 address",
)
_FIELDS = ("类型 类别 分类 type category", "描述 简介 摘要 description summary", "上级 父级 parent")
_OTHERS = (
    f"{STOCK_CODE} 证券代码 股票代号 证券代号 ticker stockcode stocksymbol",
    # A mainland company's tax number has been its credit code since 2015.
    f"{CREDIT_CODE} 统一社会信用代码 社会信用代码 统一信用代码 税号 纳税人识别号 税务登记号 "
    "uscc creditcode taxid taxno taxnumber",
    "行业 industry",
)
_SAME = {name: line.split()[0] for line in (*_PLACES, *_FIELDS, *_OTHERS) for name in line.split()}
PLACES = frozenset(line.split()[0] for line in _PLACES)
FIELDS = frozenset(line.split()[0] for line in _FIELDS)  # which every entity has, without a fact
# These say that a column holds codes, and not whose: it may number the rows.
UNNAMED_CODES = frozenset("代码 编码 代号 编号 号码 序号 code symbol id no".split())  # noqa: SIM905
_NEUTRAL_START = re.compile("^(?:所在|所属|注册)(?=.)")
_CODE = re.compile(
    "(?:[代编条号]码|[编代证册书刊货型工学文]号|身份证|code|ticker|symbol"
    r"|(?<![a-z])(?:id|no|is[bis]n|lei|sku|cas|icd|doi)[号码]?)\W*$"
)
_SHARED_CODE = re.compile(
    "电话|手机|邮|传真|行业|地区|区划|类|部门|phone|post|zip|area|country|industry|type"
)
_NAME_WORD = re.compile("(?:名称|名字|姓名|全称|简称|name|名)$")


@functools.lru_cache(maxsize=1 << 12)
def property_of(header: str, subjects: tuple[str, ...] = ()) -> str:
    """Beside a column of names whose `subjects` is 供应商, 供应商所在城市 is 城市. 收货城市 is not."""
    key = header_key(normalise(header))
    key = next((key[len(one) :] for one in subjects if key.startswith(one) and key != one), key)
    key = key if key in _SAME else _NEUTRAL_START.sub("", key)
    return _SAME.get(key, key)


def subject_of(header: str) -> str:
    """What a column of names is about: 供应商 for 供应商名称."""
    return _NAME_WORD.sub("", header_key(normalise(header)))


def is_code_header(header: str) -> bool:
    """Whether a column holds codes of any kind, which are text even when they are all digits."""
    name = property_of(header)
    return name in UNNAMED_CODES or bool(_CODE.search(name) or _CODE.search(normalise(header)))


@functools.lru_cache(maxsize=1 << 12)
def is_identifier(name: str) -> bool:
    """Whether a property is a code that only one entity has, unlike a postcode or an industry's code."""
    return name not in UNNAMED_CODES and bool(_CODE.search(name)) and not _SHARED_CODE.search(name)
