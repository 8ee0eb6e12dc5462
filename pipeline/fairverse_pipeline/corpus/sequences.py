"""Tells a sequence of numbered sonnets from one poem in numbered parts."""

from collections.abc import Sequence

Stanza = list[str]
Stanzas = list[Stanza]

_SONNET = 14


def as_poems(sections: Sequence[Stanzas]) -> list[Stanzas]:
    """For what stands between one numeral and the next, under one title."""
    filled = [section for section in sections if section]
    sonnets = sum(sum(map(len, section)) == _SONNET for section in filled)
    if 2 * sonnets > len(filled):
        return filled
    return [[stanza for section in filled for stanza in section]]
