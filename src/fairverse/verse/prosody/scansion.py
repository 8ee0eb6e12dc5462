"""Scans a line: of all the ways to say its words, finds the one that best keeps a metre."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from fairverse.verse.prosody.dictionary import Phones, is_vowel, stresses
from fairverse.verse.prosody.lexicon import pronunciations, spoken_words
from fairverse.verse.prosody.rhyme import ending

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

# The state is the last beats: the next beat, its cost and the state that it leads to.
_Moves = dict[str, tuple[tuple[str, float, str], ...]]
_DUPLE: _Moves = {
    "^": (("w", 0.0, "w"), ("s", 0.5, "^s")),
    "^s": (("w", 0.0, "^sw"),),
    "^sw": (("s", 0.0, "s"), ("w", 0.2, "ww")),
    "s": (("w", 0.0, "w"), ("s", 2.0, "ss")),
    "ss": (("w", 0.0, "ssw"),),
    "ssw": (("w", 0.0, "ww"),),
    "w": (("s", 0.0, "s"), ("w", 2.2, "ww")),
    "ww": (("s", 0.0, "s"),),
}
_TRIPLE: _Moves = {
    "^": (("w", 0.9, "^w"), ("s", 1.1, "s")),
    "^w": (("w", 0.0, "ww"), ("s", 0.0, "s")),
    "s": (("w", 0.0, "w"),),
    "w": (("w", 0.0, "ww"), ("s", 1.4, "s")),
    "ww": (("s", 0.0, "s"),),
}
_CLOSING = {"w": 0.7, "^sw": 0.7, "ww": 1.8, "ssw": 3.0, "ss": 1.0}


class Metre(StrEnum):
    IAMBIC = "iambic"
    TROCHAIC = "trochaic"
    ANAPESTIC = "anapestic"
    DACTYLIC = "dactylic"


@dataclass(frozen=True, slots=True)
class Scan:
    syllables: int
    stress: str
    """A `w` or an `s` for each syllable."""
    rhyme: str
    """The sounds from the last stressed vowel on, in ARPAbet."""
    metre: Metre | None = None
    """None for a line that keeps no metre."""


def scan(text: str) -> Scan:
    words = [readings for readings in map(_readings, spoken_words(text)) if readings]
    cost, stress = min(_best_reading(words, _DUPLE), _best_reading(words, _TRIPLE))
    metre = _metre(stress) if cost <= 2.0 + 0.2 * len(stress) else None
    return Scan(len(stress), stress, next(iter(ending(text).full), ""), metre)


@lru_cache(maxsize=1_000)
def patterns(metre: Metre, syllables: int) -> dict[str, float]:
    """The stress patterns that `scan` calls by this metre, with what each costs for its departures
    from the regular foot. Only those with a departure or two are listed."""
    found: dict[str, float] = {}
    for moves in (_DUPLE, _TRIPLE):
        paths = [("^", 0.0, "")]
        for _ in range(syllables):
            paths = [
                (reached, cost + move, beats + beat)
                for state, cost, beats in paths
                for beat, move, reached in moves[state]
                if cost + move <= _MOST_IRREGULAR
            ]
        for state, cost, beats in paths:
            if _metre(beats) is metre:
                found[beats] = min(cost + _CLOSING.get(state, 0.0), found.get(beats, 9.0))
    return found


def syllable_costs(word: str) -> tuple[Cost, ...]:
    """For each syllable of the word's usual reading."""
    return next(iter(_readings(word)), (0.0, ()))[1]


def beat_costs(word: str) -> Cost:
    """How badly a word suits a duple metre when it starts off the beat, and when it starts on it."""
    syllables = syllable_costs(word)
    off, on = (sum(cost[(start + at) % 2] for at, cost in enumerate(syllables)) for start in (0, 1))
    return off, on


_Readings = tuple[tuple[float, tuple[Cost, ...]], ...]


def _best_reading(words: list[_Readings], moves: _Moves) -> tuple[float, str]:
    """Viterbi over the words, keeping the cheapest line so far for each state."""
    best = {"^": (0.0, "")}
    for readings in words:
        after: dict[str, tuple[float, str]] = {}
        for state, (cost, stress) in best.items():
            for reached, extra, beats in _crossings(readings, state, moves is _TRIPLE):
                if reached not in after or cost + extra < after[reached][0]:
                    after[reached] = (cost + extra, stress + beats)
        best = after
    return min((cost + _CLOSING.get(state, 0.0), stress) for state, (cost, stress) in best.items())


@lru_cache(maxsize=50_000)
def _crossings(readings: _Readings, state: str, triple: bool) -> list[tuple[str, float, str]]:
    """The cheapest way through one word to each state that it can end in."""
    moves = _TRIPLE if triple else _DUPLE
    ends: list[tuple[str, float, str]] = []
    for start, syllables in readings:
        paths = [(state, start, "")]
        for weak, strong in syllables:
            paths = _cheapest(
                [
                    (reached, cost + move + (strong if beat == "s" else weak), beats + beat)
                    for at, cost, beats in paths
                    for beat, move, reached in moves[at]
                ]
            )
        ends += paths
    return _cheapest(ends)


def _cheapest(paths: list[tuple[str, float, str]]) -> list[tuple[str, float, str]]:
    return list({path[0]: path for path in sorted(paths, key=lambda path: -path[1])}.values())


@lru_cache(maxsize=50_000)
def _readings(word: str) -> _Readings:
    """Each way to say the word: what choosing it costs, and the costs of its syllables."""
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
    return tuple((cost, _costs(word, pattern)) for pattern, cost in patterns.items())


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


def _metre(stress: str) -> Metre | None:
    gaps = [len(gap) for gap in stress.strip("w").split("s")[1:-1]]
    if not gaps:
        return None
    if gaps.count(2) > gaps.count(1):
        return Metre.DACTYLIC if stress[0] == "s" else Metre.ANAPESTIC
    return Metre.TROCHAIC if stress.startswith("sws") else Metre.IAMBIC
