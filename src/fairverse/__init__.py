"""Fairverse's public API, which `docs/python.md` describes. Anything else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fairverse import compat

if TYPE_CHECKING:
    from fairverse.api import BundleInfo, GroupInfo, Mode, RhymeWord, Suggestion, SuggestResponse
    from fairverse.client import AsyncClient, Client
    from fairverse.errors import (
        BundleError,
        DeadlineExceeded,
        FairverseError,
        InvalidArgument,
        Overloaded,
        RateLimited,
        Unauthenticated,
        Unavailable,
    )
    from fairverse.fairness.augmentation import Example, Pair, Policy
    from fairverse.fairness.groups import Group, read_groups
    from fairverse.fairness.mentions import Detector, Mention
    from fairverse.fairness.regard import Regard, Stance
    from fairverse.storage.bundle import Bundle
    from fairverse.verse.prosody import Metre, Rhyme, Scan, rhymes, scan, scan_poem, scheme
    from fairverse.verse.rewrite import Rewrite, Trace
    from fairverse.verse.sentiment import Label, Score

__all__ = [
    "AsyncClient",
    "Bundle",
    "BundleError",
    "BundleInfo",
    "Client",
    "DeadlineExceeded",
    "Detector",
    "Example",
    "FairverseError",
    "Group",
    "GroupInfo",
    "InvalidArgument",
    "Label",
    "Mention",
    "Metre",
    "Mode",
    "Overloaded",
    "Pair",
    "Policy",
    "RateLimited",
    "Regard",
    "Rewrite",
    "Rhyme",
    "RhymeWord",
    "Scan",
    "Score",
    "Stance",
    "SuggestResponse",
    "Suggestion",
    "Trace",
    "Unauthenticated",
    "Unavailable",
    "read_groups",
    "rhymes",
    "scan",
    "scan_poem",
    "scheme",
]
_SOURCES = (
    "errors",
    "api",
    "fairness.augmentation",
    "fairness.groups",
    "fairness.mentions",
    "fairness.regard",
    "storage.bundle",
    "verse.prosody",
    "verse.rewrite",
    "verse.sentiment",
    "client",
)


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `fairverse --help` does not wait for gRPC."""
    if name == "__version__":
        return import_module("importlib.metadata").version("fairverse")
    if f"fairverse.{name}" in compat.MOVED_MODULES:
        return import_module(f"fairverse.{name}")
    if name in __all__:
        sources = (vars(import_module(f"fairverse.{source}")) for source in _SOURCES)
        return next(source[name] for source in sources if name in source)
    raise AttributeError(f"module 'fairverse' has no attribute {name!r}")
