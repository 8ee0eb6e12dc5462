"""Fairverse's public API, which `docs/python.md` describes. Anything else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn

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
    from fairverse_pipeline.library.auditing import AuditResult, audit
    from fairverse_pipeline.library.in_process import Fairverse

__all__ = [
    "AsyncClient",
    "AuditResult",
    "Bundle",
    "BundleError",
    "BundleInfo",
    "Client",
    "DeadlineExceeded",
    "Detector",
    "Example",
    "Fairverse",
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
    "audit",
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
# These run models, so they stand above this package and need the "all" extra.
_LIBRARY = {"AuditResult": "auditing", "Fairverse": "in_process", "audit": "auditing"}


def _from_library(name: str) -> Any:
    """Without the extra, the error comes on use, so that `from fairverse import *` still works."""
    try:
        return getattr(import_module(f"fairverse_pipeline.library.{_LIBRARY[name]}"), name)
    except ModuleNotFoundError as error:
        message = f'fairverse.{name} needs {error.name}; install Fairverse with its "all" extra'

    def missing(*_: object, **__: object) -> NoReturn:
        raise ModuleNotFoundError(message)

    return missing


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `fairverse --help` does not wait for gRPC."""
    if name == "__version__":
        return import_module("importlib.metadata").version("fairverse")
    if f"fairverse.{name}" in compat.MOVED_MODULES:
        return import_module(f"fairverse.{name}")
    if name in _LIBRARY:
        return _from_library(name)
    if name in __all__:
        sources = (vars(import_module(f"fairverse.{source}")) for source in _SOURCES)
        return next(source[name] for source in sources if name in source)
    raise AttributeError(f"module 'fairverse' has no attribute {name!r}")
