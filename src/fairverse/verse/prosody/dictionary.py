"""The CMU Pronouncing Dictionary, and how to read its phones."""

import lzma
from functools import cache
from importlib.resources import files

Phones = tuple[str, ...]
"""ARPAbet symbols. A vowel ends in its stress: 1 primary, 2 secondary, 0 none."""


@cache
def entries() -> dict[str, str]:
    """Each word's pronunciations, the usual one first, joined by commas to keep the table small."""
    table: dict[str, str] = {}
    packed = files("fairverse").joinpath("data/cmudict.dict.xz").read_bytes()
    for line in lzma.decompress(packed).decode().splitlines():
        word, _, phones = line.partition(" ")
        word = word.partition("(")[0]
        table[word] = f"{table[word]},{phones}" if word in table else phones
    return table


def look_up(word: str) -> list[Phones]:
    return parse(entries().get(word, ""))


def parse(spelled: str) -> list[Phones]:
    return [tuple(phones.split()) for phones in spelled.split(",") if phones]


def is_vowel(phone: str) -> bool:
    return phone[-1].isdigit()


def stresses(phones: Phones) -> str:
    return "".join(phone[-1] for phone in phones if is_vowel(phone))


def demoted(phones: Phones) -> Phones:
    return tuple(phone.replace("1", "2") for phone in phones)
