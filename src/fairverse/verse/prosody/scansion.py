"""Scans lines: counts their syllables, and finds the stresses that best keep each metre.

A word always has the syllables of its usual pronunciation. A metre may slur one of them, as in
"glorious", or find room for one more, but that changes only how well the line fits.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from fairverse.verse.prosody.dictionary import Phones, entries, is_vowel, stresses
from fairverse.verse.prosody.guess import count_syllables
from fairverse.verse.prosody.lexicon import pronunciations, spoken_words
from fairverse.verse.prosody.metre import (
    CLOSING,
    MOVES,
    RARITY,
    START,
    Costs,
    cheapest,
    choose_metres,
)
from fairverse.verse.prosody.metre import Metre as Metre
from fairverse.verse.prosody.rhyme import Ending, ending_of

_WEAK = frozenset("a an the of and to or nor as at in by for with from than o' an' its".split())
_LIGHT = frozenset(
    """i me my mine we us our you your ye thou thee thy thine he him his she her it they them their
    am is are was were be been art wert has have had hath hast do does did doth dost shall shalt
    will wilt would should could can may might must but if that which who whom whose when where
    while on through 'tis 'twas so though till there yet ere o'er what how i'll i'm i've i'd we'll
    it's he's there's you'll you're""".split()
)
_EITHER = frozenset(
    """not no all this these those some such then now here up out like o oh ah each one let too
    more most thus why down off still whilst since round""".split()
)
_SHIFTING = frozenset("into unto upon without within until among against amid".split())

Cost = tuple[float, float]
"""What it costs to put a syllable in a weak position, and in a strong one."""
_STRESSED, _SECONDARY, _UNSTRESSED, _PROMOTABLE = (3.0, 0.0), (0.7, 0.0), (0.0, 3.0), (0.0, 0.4)
_ELISION = 0.5
_OTHER_READING = 0.3
_SOUNDED_ED = 1.6
_MOST_IRREGULAR = 3.0
_MOST_UNLISTED = 16
# No metre is tried on less than this, or on more, which is prose.
_FEWEST_SYLLABLES, _MOST_SYLLABLES = 3, 40
# What it costs to say that a line keeps no metre.
_FREE, _FREE_SYLLABLE = 1.5, 0.2


@dataclass(frozen=True, slots=True)
class Scan:
    syllables: int
    stress: str
    """A `w` or an `s` for each syllable."""
    rhyme: str
    """The sounds from the last stressed vowel on, in ARPAbet."""
    metre: Metre | None = None
    """None for a line that keeps no metre."""


@dataclass(frozen=True, slots=True)
class Line:
    """A line's best reading in each metre, before one is chosen."""

    costs: Costs
    stresses: dict[Metre | None, str]
    ending: Ending


def scan(text: str) -> Scan:
    """One line by itself."""
    return scan_poem([text])[0]


def scan_poem(lines: Sequence[str]) -> list[Scan]:
    """Lines in order. One that could be read in two metres takes that of its neighbours."""
    return scans_of([read_line(spoken_words(line)) for line in lines])


def scans_of(lines: Sequence[Line]) -> list[Scan]:
    metres = choose_metres([line.costs for line in lines])
    scans = []
    for line, chosen in zip(lines, metres, strict=True):
        metre = chosen if chosen in line.stresses else None
        stress = line.stresses[metre]
        scans.append(Scan(len(stress), stress, next(iter(line.ending.full), ""), metre))
    return scans


def read_line(words: Sequence[str]) -> Line:
    """For a line's spoken words."""
    usual = "".join(usual_stresses(words))
    is_english = sum(word not in entries() for word in words) <= _MOST_UNLISTED
    if not (is_english and _FEWEST_SYLLABLES <= len(usual) <= _MOST_SYLLABLES):
        # It keeps no metre, and says nothing about its neighbours'.
        return Line(dict.fromkeys([*Metre, None], 0.0), {None: usual}, ending_of(words))
    said = [word for word in words if _readings(word)]
    costs: dict[Metre | None, float] = {}
    found: dict[Metre | None, str] = {}
    for metre in Metre:
        costs[metre], found[metre] = _best_reading(said, metre)
    found[None] = found[cheapest(costs)]
    costs[None] = _FREE + _FREE_SYLLABLE * len(usual)
    return Line(costs, found, ending_of(words))


def usual_stresses(words: Iterable[str]) -> Iterator[str]:
    """Each word's, in no metre. To work out an unlisted word is slow, so a text may have only so many."""
    unlisted = 0
    for word in words:
        is_listed = word in entries()
        unlisted += not is_listed
        if is_listed or unlisted <= _MOST_UNLISTED:
            yield "".join("ws"[strong < weak] for weak, strong in syllable_costs(word))
        else:
            yield "s".ljust(count_syllables(word), "w") if word.isascii() else ""


@lru_cache(maxsize=1_000)
def patterns(metre: Metre, syllables: int) -> dict[str, float]:
    """The stress patterns that `scan` calls by this metre, with what each costs for its departures
    from the regular foot. Only those with a departure or two are listed."""
    own = _patterns(metre, syllables)
    others = [_patterns(other, syllables) for other in Metre if other is not metre]
    return {
        beats: cost
        for beats, cost in own.items()
        if all(cost <= other.get(beats, cost) for other in others)
    }


def _patterns(metre: Metre, syllables: int) -> dict[str, float]:
    if not _FEWEST_SYLLABLES <= syllables <= _MOST_SYLLABLES:
        return {}
    paths = [(START, 0.0, "")]
    for _ in range(syllables):
        paths = [
            (reached, cost + move, beats + beat)
            for state, cost, beats in paths
            for beat, move, reached in MOVES[metre][state]
            if RARITY[metre] + cost + move <= _MOST_IRREGULAR
        ]
    return {
        beats: RARITY[metre] + cost + CLOSING[metre].get(state, 0.0) for state, cost, beats in paths
    }


def syllable_costs(word: str) -> tuple[Cost, ...]:
    """For each syllable of the word's usual reading."""
    readings = _readings(word)
    return readings[0].syllables if readings else ()


def beat_costs(word: str) -> Cost:
    """How badly a word suits a duple metre when it starts off the beat, and when it starts on it."""
    syllables = syllable_costs(word)
    off, on = (sum(cost[(start + at) % 2] for at, cost in enumerate(syllables)) for start in (0, 1))
    return off, on


class _Reading(NamedTuple):
    price: float
    syllables: tuple[Cost, ...]
    after_stress: int
    """Where it has syllables more or fewer than the usual reading."""


def _best_reading(words: list[str], metre: Metre) -> tuple[float, str]:
    """Viterbi over the words, keeping the cheapest line so far for each state."""
    best = {START: (0.0, "")}
    for word in words:
        after: dict[str, tuple[float, str]] = {}
        readings = _readings(word)
        for state, (cost, stress) in best.items():
            for reached, extra, beats in _crossings(readings, state, metre):
                if reached not in after or cost + extra < after[reached][0]:
                    after[reached] = (cost + extra, stress + beats)
        best = after
    return min(
        (cost + CLOSING[metre].get(state, 0.0), stress) for state, (cost, stress) in best.items()
    )


@lru_cache(maxsize=50_000)
def _crossings(
    readings: tuple[_Reading, ...], state: str, metre: Metre
) -> list[tuple[str, float, str]]:
    """The cheapest way through a word to each state, with a beat for each of its usual syllables."""
    ends: list[tuple[str, float, str]] = []
    for price, syllables, cut in readings:
        paths = [(state, price, "")]
        for weak, strong in syllables:
            paths = _cheapest(
                [
                    (reached, cost + move + (strong if beat == "s" else weak), beats + beat)
                    for at, cost, beats in paths
                    for beat, move, reached in MOVES[metre][at]
                ]
            )
        more = len(syllables) - len(readings[0].syllables)
        ends += [
            (at, cost, beats[:cut] + "w" * -more + beats[cut + max(more, 0) :])
            for at, cost, beats in paths
        ]
    return _cheapest(ends)


def _cheapest(paths: list[tuple[str, float, str]]) -> list[tuple[str, float, str]]:
    return list({path[0]: path for path in sorted(paths, key=lambda path: -path[1])}.values())


@lru_cache(maxsize=50_000)
def _readings(word: str) -> tuple[_Reading, ...]:
    """Each way that a metre may take the word, the usual one first."""
    patterns: dict[str, float] = {}
    for rank, phones in enumerate(pronunciations(word)):
        cost = _OTHER_READING if rank else 0.0
        options = [
            (stresses(phones), cost),
            *((short, cost + _ELISION) for short in _elisions(phones)),
        ]
        if word.endswith("ed") and len(word) > 4 and not is_vowel(phones[-2:][0]):
            options.append((stresses(phones) + "0", _SOUNDED_ED))
        for pattern, price in options:
            patterns[pattern] = min(price, patterns.get(pattern, price))
    usual = len(next(iter(patterns), ""))
    return tuple(
        _Reading(cost, _costs(word, pattern), min(pattern.find("1") + 1, usual))
        for pattern, cost in patterns.items()
    )


def _elisions(phones: Phones) -> list[str]:
    """Verse may slur a weak vowel beside another ("glorious", "power") or in "heaven", "murmuring"."""
    found = []
    for at, phone in enumerate(phones):
        if at == 0 or phone[-1] != "0":
            continue
        before, after = phones[at - 1], [*phones[at + 1 : at + 3], "", ""]
        glides = phone in ("IY0", "UW0", "OW0", "ER0") and after[0].endswith("0")
        melts = before[:2] in ("AW", "AY") and (phone == "ER0" or after[:2] == ["L", ""])
        syncope = after[0] in ("L", "N", "R") and after[1].endswith("0") and not is_vowel(before)
        heaven = before == "V" and after[0] == "N"
        if (glides or melts or syncope or heaven) and "1" in stresses(phones[:at]):
            found.append(stresses(phones[:at] + phones[at + 1 :]))
    return found


def _costs(word: str, pattern: str) -> tuple[Cost, ...]:
    bare = word.strip("'")
    if len(pattern) == 1:
        if {word, bare} & _WEAK:
            return ((0.0, 2.0 if bare in ("a", "an", "the") else 0.7),)
        if {word, bare} & _LIGHT:
            return ((0.0, 0.4),)
        return ((0.25, 0.0) if bare in _EITHER else (1.0, 0.0),)
    if bare in _SHIFTING:
        return tuple((0.7, 0.0) if mark == "1" else (0.0, 0.9) for mark in pattern)
    costs = []
    for at, mark in enumerate(pattern):
        beside_stress = "1" in pattern[max(at - 1, 0) : at + 2]
        if mark == "1":
            costs.append(_STRESSED)
        elif mark == "2":
            costs.append((0.1, 1.0) if beside_stress else _SECONDARY)
        else:
            costs.append(_UNSTRESSED if beside_stress else _PROMOTABLE)
    return tuple(costs)
