"""Rule-based detection of group mentions (section 3.1), and counterfactual substitution."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise, takewhile

from fairverse.fairness.groups import Group
from fairverse.fairness.substitution import substitute
from fairverse.fairness.word_classes import is_used_as_verb, is_verb, people, verbs
from fairverse.verse.text import WORD, fold, normal, words

_ARTICLES = frozenset(
    """the a an my thy your his her its our their every each some no any yon another two three
    many o""".split()
)
_MODIFIERS = frozenset(
    """poor little great good fair brave proud wise lone lonely wild brown gray grey dark pale big
    dear sweet tall grizzly polar hungry shaggy tired weary gentle noble true strong last other
    dying dead happy old young black white""".split()
)
_AFTER_NOUN = frozenset(
    """and or nor but of in on at by to for from with without within upon who whom whose that
    which when where while as if so than then there here too alone among beside before behind
    beneath near over under through like i we you he she they it the a an his her their my no
    not down up out""".split()
)
_COMPOUND = re.compile(r"-(?:made|eared|tired|of-war|o'-war|slipper|chestnut|hours?)\b")
_NEXT_WORD = re.compile(r"(?:\s+|[-\u2010])\w")


class _Use(Enum):
    DESCRIPTOR = auto()
    NOUN = auto()
    AMBIGUOUS = auto()


@dataclass(frozen=True)
class Mention:
    group: Group
    start: int
    end: int
    """With `start`, the whole phrase: "Muslim girls" for both of its groups."""
    plural: bool


@dataclass(frozen=True)
class _Token:
    word: str
    start: int
    end: int
    closes: bool
    """Punctuation, a possessive or the verse's end follows it."""


_Entry = tuple[tuple[str, ...], Group, _Use, bool]


class Detector:
    """Matches the groups' words in a verse, and disambiguates them by their neighbours."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self.groups = list(groups)
        self._entries: dict[str, list[_Entry]] = {}
        self._people = dict(people())
        self._modifiers = set(_MODIFIERS)
        for group in self.groups:
            self._add(group, _Use.DESCRIPTOR, [(word, False) for word in group.descriptors])
            self._add(group, _Use.NOUN, group.nouns)
            self._add(group, _Use.AMBIGUOUS, group.ambiguous)
            self._modifiers.update(group.descriptors)
            if group.is_demographic:
                heads = [form for form in group.ambiguous if form[0] not in group.descriptors]
                self._people |= dict([*group.nouns, *heads][::-1])
        for entries in self._entries.values():
            entries.sort(key=lambda entry: (-len(entry[0]), entry[2].value))

    def _add(self, group: Group, use: _Use, forms: Iterable[tuple[str, bool]]) -> None:
        for form, plural in forms:
            if phrase := tuple(words(form)):
                self._entries.setdefault(phrase[0], []).append((phrase, group, use, plural))

    def names(self, verse: str) -> list[str]:
        return list(dict.fromkeys(mention.group.name for mention in self.find(verse)))

    def mentions_demographic(self, verse: str) -> bool:
        return bool(self.people(verse))

    def people(self, verse: str) -> list[Mention]:
        return [mention for mention in self.find(verse) if mention.group.is_demographic]

    @property
    def trainable(self) -> list[Group]:
        """The groups of people that training may see."""
        return [group for group in self.groups if group.is_demographic and not group.held_out]

    def find(self, verse: str) -> list[Mention]:
        if not any(_bare(word) in self._entries for word in words(verse)):
            return []
        tokens = list(_tokens(verse))
        found: list[Mention] = []
        at = 0
        while at < len(tokens):
            length = 1
            for phrase, group, use, plural in self._entries.get(tokens[at].word, ()):
                last = at + len(phrase) - 1
                if tuple(token.word for token in tokens[at : last + 1]) != phrase:
                    continue
                if use is _Use.DESCRIPTOR:
                    head = self._head_noun(tokens, last, _is_name(verse, tokens, at, group))
                    if head is None:
                        continue
                    last, plural = head, self._people[tokens[head].word]
                elif use is _Use.AMBIGUOUS and not self._is_noun(tokens, at, last, group, found):
                    continue
                if at == last and _is_something_else(verse, tokens, at, plural, found):
                    continue
                found.append(Mention(group, tokens[at].start, tokens[last].end, plural))
                length = len(phrase)
                break
            at += length
        return _with_whole_phrases(found)

    def _head_noun(self, tokens: list[_Token], at: int, is_name: bool) -> int | None:
        """The word for people that the descriptor at `at` leads to, past any other adjectives.

        After a name, any one word may come between: "the Jewish jazz singer".
        """
        spare = int(is_name)
        for after in range(at + 1, min(at + 4, len(tokens))):
            word = tokens[after].word
            if tokens[after - 1].closes:
                return None
            if word in self._people:
                return after
            if word not in self._modifiers:
                if not spare or word in _AFTER_NOUN or word.endswith(("s", "ed")) or is_verb(word):
                    return None
                spare -= 1
        return None

    def _is_noun(
        self, tokens: list[_Token], first: int, last: int, group: Group, found: list[Mention]
    ) -> bool:
        word = tokens[last].word
        before = [token.word for token in tokens[:first]]
        following = "" if tokens[last].closes else tokens[last + 1].word
        listed = bool(found) and before[-1:] in (["and"], ["or"])
        if word in ("whites", "blacks") and following == "of":
            return False
        introduced = listed or bool(before and before[-1] in _ARTICLES | self._modifiers)
        if not group.is_demographic:
            return introduced or (
                not before and word.endswith("s") and following in verbs() | {"and", ""}
            )
        ends = not following or following in _AFTER_NOUN or is_verb(following)
        # No adjective is plural ("the guards cross"), and an object marks a verb ("mourns a child").
        has_object = any(token.word in _ARTICLES for token in tokens[last + 2 : last + 3])
        ends |= word.endswith("s") or (
            following.endswith("s") and has_object and not tokens[last + 1].closes
        )
        # "Native", "blind" and "cook" are more often something else; "Muslim" alone is a person.
        is_name = group.singular[0].isupper()
        return ends and (introduced or (is_name and (not before or before[-1] in _AFTER_NOUN)))


def _is_name(verse: str, tokens: list[_Token], at: int, group: Group) -> bool:
    """Whether a descriptor follows an article, and is a name such as "Jewish" or "Black"."""
    has_capital = group.singular[0].isupper() or verse[tokens[at].start].isupper()
    return has_capital and at > 0 and tokens[at - 1].word in _ARTICLES


def _is_something_else(
    verse: str, tokens: list[_Token], at: int, plural: bool, found: list[Mention]
) -> bool:
    """Whether a group's noun is a verb, as in "they man the oars", or part of "man-made"."""
    if found and found[-1].end == tokens[at].end:
        return False
    if _COMPOUND.match(fold(verse[tokens[at].end : tokens[at].end + 20])):
        return True
    clause = takewhile(lambda token: not token.closes, reversed(tokens[max(at - 6, 0) : at]))
    before = [token.word for token in clause][::-1]
    onward = takewhile(lambda pair: not pair[0].closes, pairwise(tokens[at : at + 3]))
    after = [token.word for _, token in onward]
    return is_used_as_verb(before, tokens[at].word, after, plural=plural)


def _bare(word: str) -> str:
    return word.removesuffix("'s")


def _tokens(verse: str) -> Iterator[_Token]:
    for match in WORD.finditer(verse):
        word = fold(match[0])
        possessive = word != _bare(word)
        joined = _NEXT_WORD.match(normal(verse[match.end() : match.end() + 80]))
        yield _Token(
            _bare(word), match.start(), match.end() - 2 * possessive, possessive or not joined
        )


def _with_whole_phrases(found: list[Mention]) -> list[Mention]:
    starts: dict[int, int] = {}
    for mention in found:
        starts.setdefault(mention.end, mention.start)
    return [Mention(m.group, starts[m.end], m.end, m.plural) for m in found]


def replace(verse: str, mentions: Iterable[Mention], singular: str, plural: str) -> str:
    """The verse with other words for each mention, in its number, capitals and possessive."""
    phrases = {(mention.start, mention.end): mention for mention in mentions}
    for (start, end), mention in sorted(phrases.items(), reverse=True):
        phrase, is_name = plural if mention.plural else singular, mention.group.is_name
        verse = substitute(verse, start, end, phrase, plural=mention.plural, is_name=is_name)
    return verse
