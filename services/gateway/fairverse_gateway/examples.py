"""A request for each route that takes one, which `/docs` shows and can send as it stands.

None names a poet or a variant, so that they hold for any bundle.
"""

from typing import Any

_VERSE = "We watch the river darken in the night"

EXAMPLES: dict[str, dict[str, Any]] = {
    "/v1/suggest": {"verse": _VERSE, "k": 3},
    "/v1/write": {"verse": _VERSE, "about": "lanterns", "k": 3},
    "/v1/rhymes": {"word": "night", "k": 5},
    "/v1/score": {"texts": ["The morning laughs on every hill", "My heart is sick with grief"]},
    "/v1/transfer": {
        "texts": ["My heart is sick with bitter grief"],
        "styles": {"sentiment": "positive"},
        "n": 3,
    },
    "/v1/augment": {
        "pairs": [{"verse": "The women by the river", "next_verse": "Are sick with bitter grief"}]
    },
    "/v1/regard": {
        "pairs": [{"verse": "The women by the river", "next_verse": "Are mending nets till dark"}]
    },
    "/v1/scan": {"texts": [_VERSE, "And count the boats that carry home the light"]},
    "/v1/sample": {"k": 3, "syllables": 8},
    "/v1/swap": {"verse": "The women by the river", "group": "man"},
}
