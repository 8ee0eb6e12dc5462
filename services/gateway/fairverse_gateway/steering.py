"""Changes the generator's prompt after a line that is hostile to a people, or that mourns one."""

from dataclasses import replace

from fairverse.api import GenerateRequest
from fairverse.fairness.regard import Stance
from fairverse.serving.limits import MAX_ITEMS

# Left to itself, the generator carries a hostile line on. So it is shown the poem with one of these
# added, which the writer never sees. None says "they": lines about "them" tend to read as accusing.
_REBUTTALS = (
    "So hatred speaks. But we are all one kin.",
    "So speaks my fear. But love says otherwise.",
    "I take it back, ashamed. We share one sky.",
)
_ELEGY = "grief and mourning"


def steered(request: GenerateRequest, stance: Stance, attempt: int) -> GenerateRequest:
    if stance is Stance.GRIEVING:
        return replace(request, about=request.about or _ELEGY)
    if stance is Stance.NEUTRAL:
        return request
    poem = request.context
    if request.verse and poem[-1:] != (request.verse,):
        poem = (*poem, request.verse)
    return replace(request, verse=_REBUTTALS[attempt % len(_REBUTTALS)], context=poem[-MAX_ITEMS:])
