"""Makes a line archaic: "thou" and its verbs, verbs in -eth, old words and elisions."""

from fairverse_styletransfer.diction import word_classes as wc
from fairverse_styletransfer.diction.addressee import is_dialect, is_said_to_many
from fairverse_styletransfer.diction.adverbs import next_word
from fairverse_styletransfer.diction.coordination import coordinated
from fairverse_styletransfer.diction.inflection import with_he, with_thou
from fairverse_styletransfer.diction.line import Line
from fairverse_styletransfer.diction.second_person import is_subject, verbs_of
from fairverse_styletransfer.diction.third_person import third_person_verbs
from fairverse_styletransfer.diction.word_forms import archaic_word

_AFTER_IT = {"is": "'tis", "was": "'twas", "were": "'twere", "will": "'twill"}
_CONTRACTED = {"you're": "are", "you'll": "will", "you've": "have", "you'd": "would"}
_OWN = {"yours": "thine", "yourself": "thyself"}


def make_archaic(line: Line) -> None:
    if not is_dialect(line):
        (_address_as_ye if is_said_to_many(line) else _address_as_thou)(line)
    for at in third_person_verbs(line):
        line.edit(at, with_he(line[at]))
    for at, word in enumerate(line.words):
        if word == "it" and line.before(at) in ("", "and", "but") and line.after(at) in _AFTER_IT:
            line.edit(at, _AFTER_IT[line.after(at)], at + 1)
        elif (new := archaic_word(line, at)) != word:
            line.edit(at, new)


def _address_as_ye(line: Line) -> None:
    """The plural changes only as a subject, and takes the modern verb."""
    for at, word in enumerate(line.words):
        if word == "you" and is_subject(line, at):
            line.edit(at, "ye")


def _address_as_thou(line: Line) -> None:
    for at, word in enumerate(line.words):
        if word == "you" and not line.is_hyphenated(at):
            for verb in verbs_of(line, at):
                _agree(line, verb, at)
            line.edit(at, "thou" if is_subject(line, at) else "thee")
        elif word in _CONTRACTED:
            line.edit(at, f"thou {with_thou(_uncontracted(line, at))}")
            for verb in coordinated(line, at):
                _agree(line, verb, at)
        elif word == "your":
            line.edit(at, "thine" if line.after(at).startswith(tuple("aeiou")) else "thy")
        elif word in _OWN:
            line.edit(at, _OWN[word])


def _agree(line: Line, verb: int, subject: int) -> None:
    if verb == subject - 1 and line[verb] in wc.NEGATED:
        line.edit(verb, f"{with_thou(wc.NEGATED[line[verb]])} thou not", subject)
    else:
        line.edit(verb, with_thou(line[verb], inverted=verb < subject))


def _uncontracted(line: Line, at: int) -> str:
    verb = next_word(line, at)
    is_perfect = verb in ("better", "been", "had") or line.after(at) == "best"
    if line[at] == "you'd" and (is_perfect or wc.is_participle(verb)):
        return "had"
    return _CONTRACTED[line[at]]
