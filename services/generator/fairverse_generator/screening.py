"""What every written verse must pass before it is offered, whichever model wrote it."""

from fairverse.api import GenerateRequest
from fairverse.errors import InvalidArgument
from fairverse.fairness.slurs import slurs_in
from fairverse.verse.constraints import Distinct
from fairverse.verse.prosody import Rhyme, ending, scan
from fairverse.verse.prosody.lexicon import syllables_in
from fairverse.verse.text import fingerprint, ngrams, words
from fairverse_generator.fragments import can_end, has_dialect
from fairverse_generator.quotations import Quotations

_ECHOED_WORDS = 4


def poem_of(request: GenerateRequest) -> list[str]:
    """The lines so far, in order. `context` may end with `verse` or stop before it."""
    earlier = request.context[:-1] if request.context[-1:] == (request.verse,) else request.context
    return [line for line in (*earlier, request.verse) if line.strip()]


class Screen:
    """One request's checks. It remembers what it has admitted, and admits nothing like it again."""

    def __init__(self, request: GenerateRequest, quotations: Quotations) -> None:
        self._request, self._quotations = request, quotations
        self.opening = opening = " ".join(request.opening.split())
        if slurs_in(opening):
            raise InvalidArgument("opening holds a slur, and Fairverse writes no line with one")
        if request.syllables and (used := syllables_in(opening)) >= request.syllables:
            raise InvalidArgument(
                f"opening has {used} syllables, which leaves none of the {request.syllables} asked for"
            )
        poem = poem_of(request)
        self._phrases = {p for line in poem for p in ngrams(words(line), _ECHOED_WORDS)}
        self.end_words = {ending(line).word for line in poem[-3:]}
        """Those of the last lines, which the next must not end in."""
        self._unlike = Distinct([*poem[-8:], *(v.removeprefix(opening) for v in request.exclude)])

    def rhyme(self, verse: str) -> Rhyme:
        return self._request.ending.rhyme(ending(verse))

    def passes(self, verse: str) -> bool:
        request, added = self._request, verse[len(self.opening) :]
        if not (verse.startswith(self.opening) and words(added) and can_end(verse)):
            return False
        scanned = scan(verse)
        return (
            request.syllables in (0, scanned.syllables)
            and request.metre in (None, scanned.metre)
            and (not request.rhyme_with or self.rhyme(verse) is not Rhyme.NONE)
            and ending(verse).word not in self.end_words
            and fingerprint(verse) not in request.excluded
            and self._phrases.isdisjoint(ngrams(words(added), _ECHOED_WORDS))
            and not (slurs_in(verse) or has_dialect(added))
            and not self._quotations.quotes(verse, self.opening)
        )

    def admit(self, verse: str) -> bool:
        """For a verse that passes: whether it is unlike the poem's lines and those admitted."""
        return self._unlike.admit(verse[len(self.opening) :])
