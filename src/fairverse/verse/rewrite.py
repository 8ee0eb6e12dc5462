"""The result of a style transfer, and the styles that can be asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairverse.errors import InvalidArgument

STYLES = {"sentiment": ("positive", "neutral", "negative"), "diction": ("modern", "archaic")}
DEFAULT_STRENGTH = 0.5
MAX_REWRITES = 8
NO_GOOD_REWRITE = "No good rewrite was found."


@dataclass(frozen=True)
class Keep:
    """What a rewrite must keep of its verse."""

    rhyme: bool = False
    """The last word, or a full rhyme for it."""
    syllables: bool = False
    """Their exact number."""


KEEP_NOTHING = Keep()


@dataclass(frozen=True)
class Trace:
    """The steps of Delete, Retrieve, Generate for one verse (section 3.3 and Table 8)."""

    content: str
    """The verse without its attribute markers."""
    deleted: tuple[str, ...] = ()
    retrieved: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rewrite:
    text: str
    changed: bool
    trace: Trace
    alternatives: tuple[str, ...] = ()
    """The next best rewrites, in order."""
    reason: str = ""
    """Why the verse is unchanged, if a rewrite was declined or none was good."""

    @classmethod
    def unchanged(cls, verse: str, reason: str = "") -> "Rewrite":
        return cls(verse, False, Trace(verse), reason=reason)


def chosen_styles(
    styles: Mapping[str, str], known: Mapping[str, Sequence[str]] = STYLES
) -> dict[str, str]:
    """`styles` in lower case and in the order that they are applied; the default when it is empty."""
    chosen = {style.strip().lower(): value.strip().lower() for style, value in styles.items()}
    for style, value in chosen.items():
        if style not in known:
            raise InvalidArgument(
                f"styles: {style[:40]!r} is not a style; choose {' or '.join(known)}"
            )
        if value not in known[style]:
            raise InvalidArgument(
                f"styles: {style} cannot be {value[:40]!r}; choose {' or '.join(known[style])}"
            )
    if len(chosen) < len(styles):
        raise InvalidArgument("styles names one style twice")
    return {style: chosen[style] for style in known if style in chosen} or {"sentiment": "positive"}
