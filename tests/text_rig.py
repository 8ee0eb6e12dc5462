"""Hypothesis strategies for text as people type and paste it."""

from hypothesis import strategies as st

_LOOKALIKES = {"i": "ıİ", "s": "ſ", "k": "\u212a"}
_AWKWARD = [
    *"ıİſßǆﬁ№™½²ⓐ😀\xad\u200b\u200d\u202e\u0301\u037a\ufdfa\0\t\n'’-—,.",
    *"the |women |old men |it ıs |ſaid he |wıthout joy |not |thou |bitter |ſorrow |$12|İ".split(
        "|"
    ),
]

ANY_TEXT = st.lists(st.text(max_size=4) | st.sampled_from(_AWKWARD), max_size=14).map("".join)


def retyped(verse):
    """The verse with letters that are full-width, folded oddly or followed by a soft hyphen."""

    def ways(letter):
        if not letter.isalpha():
            return st.just(letter)
        wide = chr(ord(letter) + 0xFEE0)
        return st.sampled_from([letter, wide, f"{letter}\xad", *_LOOKALIKES.get(letter, "")])

    return st.tuples(*map(ways, verse)).map("".join)
