"""Says numbers in words: counts, years, decades, money, percentages, times and fractions."""

import re
from functools import lru_cache

from num2words import num2words

_WHOLE = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)"
NUMBER = re.compile(
    rf"""(?P<hour>\d\d?)(?::(?P<minute>[0-5]\d)(?!\d)|(?=\ ?[ap]\.?m\b))(?:\ ?(?P<half>[ap])\.?m\b)?
    | (?P<above>[1-9]\d?)[/⁄](?P<below>[2-9]|10|16|100)(?![\d/])
    | (?P<decade>\d{{1,3}}0)'?s\b
    | (?P<rank>{_WHOLE})(?:st|nd|rd|th)\b
    | (?P<sign>(?:(?<![^\s(])[-−]|[\#])?)(?P<currency>[$£€¥₹]?)(?P<whole>{_WHOLE})(?:\.(?P<part>\d+))?
      (?:(?P<scale>\ (?:thousand|[mb]illion|trillion)|k|m|bn)\b)?(?:\ ?(?P<unit>[%¢°€]))?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_SIGNS = {"-": "minus", "−": "minus", "#": "number"}
_SCALES = {"k": "thousand", "m": "million", "bn": "billion"}
# One and several.
_UNITS = {
    "$": ("dollar", "dollars"), "£": ("pound", "pounds"), "€": ("euro", "euros"),
    "¥": ("yen", "yen"), "₹": ("rupee", "rupees"), "¢": ("cent", "cents"),
    "%": ("percent", "percent"), "°": ("degree", "degrees"), "": ("", ""),
}  # fmt: skip
_SMALL_CHANGE = {"$": _UNITS["¢"], "€": _UNITS["¢"], "£": ("penny", "pence")}
_MOST_DIGITS = 12


def say(number: str) -> list[str]:
    """The words for a match of `NUMBER`."""
    found = NUMBER.match(number.lower())
    assert found
    return re.findall(r"[a-z']+", _phrase(found.groupdict("")))


def _phrase(parts: dict[str, str]) -> str:
    if parts["hour"]:
        return _time(parts["hour"], parts["minute"], parts["half"])
    if parts["above"]:
        return _fraction(parts["above"], parts["below"])
    if parts["decade"]:
        return re.sub("y$", "ie", _count_or_year(parts["decade"])) + "s"
    if parts["rank"]:
        return _said(parts["rank"], "ordinal")
    whole, part, scale = parts["whole"], parts["part"], parts["scale"].strip()
    symbol, sign = parts["currency"] or parts["unit"], _SIGNS.get(parts["sign"], "")
    if not (part or scale or symbol or sign):
        return _count_or_year(whole)
    if symbol in _SMALL_CHANGE and len(part) == 2 and not scale:
        amounts = (whole, _UNITS[symbol]), (part, _SMALL_CHANGE[symbol])
        named = [_amount(digits.lstrip("0"), unit) for digits, unit in amounts if digits.strip("0")]
        return f"{sign} {' and '.join(named) or _amount('0', _UNITS[symbol])}"
    decimals = f"point {_one_by_one(part)}" if part else ""
    # Without a currency, "5m" may be metres, miles or minutes.
    scale = _SCALES.get(scale, scale) if symbol else scale
    unit = _UNITS[symbol][whole != "1" or bool(part or scale)]
    return f"{sign} {_said(whole)} {decimals} {scale} {unit}"


def _amount(digits: str, unit: tuple[str, str]) -> str:
    return f"{_said(digits)} {unit[digits != '1']}"


def _time(hour: str, minute: str, half: str) -> str:
    if not minute.strip("0"):
        minutes = "" if half else "o'clock"
    else:
        minutes = _one_by_one(minute, "oh") if minute[0] == "0" else _said(minute)
    return f"{_said(hour)} {minutes} {half and f'{half} m'}"


def _fraction(above: str, below: str) -> str:
    if int(above) >= int(below):
        return f"{_said(above)} {_said(below)}"
    name = {"2": "half", "4": "quarter"}.get(below) or _said(below, "ordinal").removeprefix("one ")
    return _amount(above, (name, f"{name}s"))


def _count_or_year(digits: str) -> str:
    if len(digits) > 1 and digits[0] == "0":
        return _one_by_one(digits, "oh")
    return _said(digits, "year" if len(digits) == 4 and "1100" <= digits < "2100" else "cardinal")


def _one_by_one(digits: str, zero: str = "zero") -> str:
    return " ".join(zero if digit == "0" else _said(digit) for digit in digits.replace(",", ""))


@lru_cache(maxsize=20_000)
def _said(number: str, form: str = "cardinal") -> str:
    digits = number.replace(",", "")
    if len(digits) > _MOST_DIGITS:
        return _one_by_one(digits)
    # num2words is slow, so a long number is put together from thousands, which are cached.
    groups = enumerate(reversed(f"{int(digits):,}".split(",")))
    parts = [group + "000" * place for place, group in groups if int(group)]
    if form == "cardinal" and len(digits) > 4 and len(parts) > 1:
        return " ".join(map(_said, reversed(parts)))
    return str(num2words(int(digits), to=form))
