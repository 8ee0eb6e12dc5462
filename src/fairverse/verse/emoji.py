"""The emoji and emoticons that carry a feeling. No model here has met any in its training verses.

Those of people, flags and things are left out, and a skin tone is ignored, so that none of them can
move a line's sentiment.
"""

import re

from fairverse.verse.sentiment import Label

_FEELINGS = {
    "in bitter grief": (Label.NEGATIVE, "😢😭😞😔😟☹🙁😿💔😥😓😩😫😖😣😕🥀", r":'?-?\(|</3"),
    "in hate and rage": (Label.NEGATIVE, "😠😡🤬👿😾😒🤮🤢👎🖕", ""),
    "in dreadful fear": (Label.NEGATIVE, "😱😨😰😧😦", ""),
    "with sweet joy": (Label.POSITIVE, "😀😃😄😁😆😊☺🙂😇🤗🥳😸😺😂🤣🤩😌🎉👍👏🙌", r":-?[)D]"),
    "with tender love": (Label.POSITIVE, "😍🥰😘😚😻❤♥🧡💛💚💙💜🤍🤎💕💖💗💓💞💘💝", "<3"),
}
_MODIFIERS = "[\ufe0f\U0001f3fb-\U0001f3ff]*"
_PATTERNS = {
    phrase: re.compile(
        rf" ?(?:[{emoji}]{_MODIFIERS}(?:\u200d.{_MODIFIERS})*)+"
        + (rf"|(?:^| )(?:{emoticons})+(?!\S)" if emoticons else "")
    )
    for phrase, (_, emoji, emoticons) in _FEELINGS.items()
}
_USUAL = {Label.NEGATIVE: "😢", Label.NEUTRAL: "", Label.POSITIVE: "😊"}


def spelled_out(text: str) -> str:
    """With words in place of each run of emoji: "gone 😢" gives "gone in bitter grief"."""
    if text.isascii() and ":" not in text and "<" not in text:
        return text
    for phrase, pattern in _PATTERNS.items():
        text = pattern.sub(f" {phrase} ", text)
    return text


def with_feeling(text: str, target: Label) -> tuple[str, tuple[str, ...]]:
    """The text with its emoji of another sentiment replaced, or dropped for neutral, and those."""
    replaced: list[str] = []

    def usual(found: re.Match[str]) -> str:
        replaced.append(found[0].strip())
        if _USUAL[target]:
            return found[0].replace(found[0].strip(), _USUAL[target])
        return " " * found.string[found.end() : found.end() + 1].isalnum()

    changed = text
    for phrase, pattern in _PATTERNS.items():
        if _FEELINGS[phrase][0] is not target:
            changed = pattern.sub(usual, changed)
    return (changed.strip(), tuple(replaced)) if replaced and changed.strip() else (text, ())
