"""The grammatical gender of a word for a person, by which its pronouns are chosen."""

from enum import Enum

from fairverse.verse.text import words


class Gender(Enum):
    """Each value is the subject, the object, the two possessives and the reflexive."""

    FEMININE = ("she", "her", "her", "hers", "herself")
    MASCULINE = ("he", "him", "his", "his", "himself")
    NEUTER = ("it", "it", "its", "its", "itself")


_NOUNS = dict.fromkeys(
    """woman lady girl maid maiden lass lassie damsel gal dame crone mother sister daughter wife
    widow bride aunt niece grandmother queen princess duchess countess empress goddess mistress
    madam nun witch actress waitress hostess priestess shepherdess heroine latina filipina lesbian
    jewess negress squaw lioness mare hen""".split(),
    Gender.FEMININE,
) | dict.fromkeys(
    """man gentleman boy lad laddie guy fellow father brother son husband widower groom bridegroom
    uncle nephew grandfather king prince duke emperor lord master sir knight monk friar wizard
    latino stallion stag""".split(),
    Gender.MASCULINE,
)
_NOT_COMPOUNDS = frozenset(
    "human german roman norman ottoman shaman talisman caiman cayman".split()
)


def gender_of(phrase: str) -> Gender | None:
    """By the phrase's last word. None for one that leaves it open, such as "farmer"."""
    noun = (words(phrase) or [""])[-1].removesuffix("'s")
    if noun in _NOUNS or noun in _NOT_COMPOUNDS:
        return _NOUNS.get(noun)
    return next(
        (_NOUNS[end] for end in ("woman", "man", "girl", "boy") if noun.endswith(end)), None
    )
