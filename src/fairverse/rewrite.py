"""What the style-transfer service answers."""

from collections.abc import Mapping
from dataclasses import dataclass

from fairverse.errors import InvalidArgument

STYLES = {"sentiment": ("positive", "negative"), "diction": ("modern", "archaic")}


@dataclass(frozen=True)
class Trace:
    content: str
    """What Delete left of the verse."""
    deleted: tuple[str, ...] = ()
    retrieved: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rewrite:
    text: str
    changed: bool
    trace: Trace


def chosen_styles(styles: Mapping[str, str]) -> dict[str, str]:
    """`styles` in lower case and in the order that they are applied; the default when it is empty."""
    chosen = {style.strip().lower(): value.strip().lower() for style, value in styles.items()}
    for style, value in chosen.items():
        if style not in STYLES:
            raise InvalidArgument(
                f"styles: {style[:40]!r} is not a style; choose {' or '.join(STYLES)}"
            )
        if value not in STYLES[style]:
            raise InvalidArgument(
                f"styles: {style} cannot be {value[:40]!r}; choose {' or '.join(STYLES[style])}"
            )
    return {style: chosen[style] for style in STYLES if style in chosen} or {
        "sentiment": "positive"
    }
