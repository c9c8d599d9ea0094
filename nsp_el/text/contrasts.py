"""Small differences that make another name: numbers, sides and negations. Every argument is a key."""

import re

_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_UNITS = {"十": 10, "百": 100}
_ROMAN = {
    numeral: str(value) for value, numeral in enumerate(re.split(" ", "i ii iii iv v vi vii viii ix"), 1)
}
NUMBER = re.compile(
    r"\d+(?:\.\d+)?|[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百]*|(?<![a-z])(?:i[vx]|v?i{1,3}|v)(?![a-z])"
)
_SIDES = frozenset("左右双单上下前后内外东西南北男女")
_NEGATIONS = frozenset("不非无未否没副反")


def numbers_of(key: str) -> tuple[str, ...]:
    """The name's numbers in digits, so that 第三, 第3 and III agree."""
    return tuple(_ROMAN.get(number) or _in_digits(number) for number in NUMBER.findall(key))


def other_numerals(number: str) -> list[str]:
    """A number as it is written in digits, and up to 99 in Chinese and Roman numerals, unless so already."""
    digits = numbers_of(number)[0]
    ways = [digits, *(numeral for numeral, value in _ROMAN.items() if value == digits)]
    if len(digits) < 3 and digits.isdecimal() and digits[0] != "0":
        tens, ones = ("零一二三四五六七八九"[digit] for digit in divmod(int(digits), 10))
        ways.append(f"{tens}十{ones}".removeprefix("零十").removesuffix("零").replace("一十", "十"))
    return [one for one in ways if one != number]


def in_numerals_of(key: str, other: str) -> str:
    """`key`, with each number that `other` has too written as it is there: II型 beside 2型 becomes 2型."""
    if not NUMBER.search(key):
        return key
    own, theirs = NUMBER.findall(key), NUMBER.findall(other)
    written = {numbers_of(number): number for number in theirs if number not in own}
    return NUMBER.sub(
        lambda found: found[0] if found[0] in theirs else written.get(numbers_of(found[0]), found[0]), key
    )


def sides_of(key: str) -> frozenset[str]:
    """The characters that tell one of a pair from the other, such as 左 and 右."""
    return _SIDES.intersection(key)


def negations_of(key: str) -> frozenset[str]:
    """The characters that deny or demote what follows, such as 非 and 副."""
    return _NEGATIONS.intersection(key)


def _in_digits(number: str) -> str:
    if number[0] not in _DIGITS and number[0] not in _UNITS:
        return number
    if _UNITS.keys().isdisjoint(number):
        return "".join(str(_DIGITS[digit]) for digit in number)
    total = digit = 0
    for character in number:
        if character in _UNITS:
            total, digit = total + (digit or 1) * _UNITS[character], 0
        else:
            digit = _DIGITS[character]
    return str(total + digit)
