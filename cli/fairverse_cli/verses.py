"""The commands that take verses: `suggest`, `score`, `transfer`, `scan`, and `poets`."""

import sys
from typing import Annotated, Any

from typer import Argument, Option

from fairverse.errors import InvalidArgument
from fairverse.serving.limits import DEFAULT_K, check_texts
from fairverse.serving.settings import MODEL_SERVICES, STARTER
from fairverse.verse.rewrite import DEFAULT_STRENGTH, MAX_REWRITES, chosen_styles
from fairverse_cli.options import (
    BundlePath,
    GatewayAddress,
    Json,
    connect,
    print_columns,
    print_json,
)

Texts = Annotated[list[str], Argument(metavar="TEXT...")]


def suggest(
    verse: str,
    k: Annotated[int, Option("-k", help="How many verses, from 1 to 200.")] = DEFAULT_K,
    mode: Annotated[
        str | None,
        Option(help="baseline, augmented, lazy or precomputed.", show_default="augmented"),
    ] = None,
    poet: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only in this poet's style. Repeatable.")
    ] = None,
    rhyme_with: Annotated[str, Option(help="Only verses that rhyme with this text.")] = "",
    syllables: Annotated[int, Option(help="Only verses of this length.", show_default=False)] = 0,
    metre: Annotated[str | None, Option(help="iambic, trochaic, anapestic or dactylic.")] = None,
    mood: Annotated[str | None, Option(help="negative, neutral or positive.")] = None,
    context: Annotated[
        list[str] | None, Option(help="An earlier line of the poem. Repeat it in order.")
    ] = None,
    exclude: Annotated[list[str] | None, Option(help="A verse not to suggest. Repeatable.")] = None,
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
    json: Json = False,
) -> None:
    """Suggest verses to follow VERSE."""
    from fairverse.api import SuggestRequest
    from fairverse.serving.rpc.wire import validated

    words = {"mode": mode, "metre": metre, "mood": mood}
    fields: dict[str, Any] = {
        **{name: word.lower() for name, word in words.items() if word},
        "verse": verse,
        "k": k,
        "poets": poet or [],
        "rhyme_with": rhyme_with,
        "syllables": syllables,
        "context": context or [],
        "exclude": exclude or [],
    }
    validated(SuggestRequest, fields).check()
    with connect(
        gateway, bundle, MODEL_SERVICES if fields.get("mode") == "lazy" else ["retrieval"]
    ) as client:
        reply = client.suggest(**fields)
    if json:
        print_json(reply)
        return
    print_columns(
        [
            (
                s.text,
                s.sentiment,
                f"in the style of {s.poet}",
                f'rewritten from "{s.rewritten_from}"' if s.rewritten_from else "",
            )
            for s in reply.suggestions
        ]
    )
    if reply.exhausted:
        print(f"Only {len(reply.suggestions)} of the {k} verses asked for fit.", file=sys.stderr)
    if reply.degraded:
        print("A service is down, so verses that needed a rewrite were dropped.", file=sys.stderr)


def score(
    texts: Texts, gateway: GatewayAddress = None, bundle: BundlePath = STARTER, json: Json = False
) -> None:
    """Label each TEXT as negative, neutral or positive."""
    check_texts("texts", texts)
    with connect(gateway, bundle, ["sentiment"]) as client:
        scores = client.score(texts)
    if json:
        print_json({"scores": scores})
    else:
        print_columns(
            [(s.label, f"{s.score:+.2f}", text) for s, text in zip(scores, texts, strict=True)]
        )


def transfer(
    texts: Texts,
    to: Annotated[
        list[str] | None,
        Option(
            metavar="STYLE=VALUE",
            help="sentiment=positive|neutral|negative or diction=modern|archaic. Repeatable.",
            show_default="sentiment=positive",
        ),
    ] = None,
    trace: Annotated[bool, Option("--trace", help="Show what was deleted and retrieved.")] = False,
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
    json: Json = False,
    strength: Annotated[
        float, Option(min=0, max=1, help="How far to push a sentiment.")
    ] = DEFAULT_STRENGTH,
    n: Annotated[
        int, Option("-n", min=1, max=MAX_REWRITES, help="Rewrites of each TEXT, best first.")
    ] = 1,
) -> None:
    """Rewrite each TEXT in another style, or in several at once."""
    from fairverse.storage.bundle import Bundle

    if any("=" not in item for item in to or []):
        raise InvalidArgument("--to takes STYLE=VALUE, such as sentiment=positive")
    styles = dict(item.split("=", 1) for item in to or [])
    if len(styles) < len(set(to or [])):
        raise InvalidArgument("--to gives one style two values; choose one")
    if not gateway:
        chosen_styles(styles, Bundle.open(bundle).styles)
    check_texts("texts", texts)
    with connect(gateway, bundle, ["styletransfer"]) as client:
        results = client.transfer(texts, styles, strength=strength, n=n)
    if json:
        print_json({"results": results})
        return
    for result in results:
        print(result.text if result.changed else f"{result.text}  (unchanged)")
        for text in result.alternatives:
            print(f"  or: {text}")
        if trace:
            print(f"  content:   {result.trace.content}")
            print(f"  deleted:   {', '.join(result.trace.deleted)}")
            print(f"  retrieved: {', '.join(result.trace.retrieved)}")


def scan(texts: Texts, gateway: GatewayAddress = None, json: Json = False) -> None:
    """Show the syllables, stress, metre and rhyme of each TEXT."""
    from fairverse.verse import prosody

    check_texts("texts", texts)
    if gateway:
        with connect(gateway, STARTER, []) as client:
            scans = client.scan(texts)
    else:
        scans = [prosody.scan(text) for text in texts]
    scheme = prosody.scheme(texts)
    if json:
        print_json({"scans": scans, "scheme": scheme})
        return
    rows = zip(texts, scans, scheme, strict=True)
    print_columns(
        [
            (text, str(s.syllables), s.stress, s.metre or "", letter, s.rhyme)
            for text, s, letter in rows
        ],
        "<>",
    )


def poets(gateway: GatewayAddress = None, bundle: BundlePath = STARTER, json: Json = False) -> None:
    """List the poets whose styles can be asked for."""
    with connect(gateway, bundle, ["retrieval"]) as client:
        names = client.poets()
    if json:
        print_json({"poets": [{"name": name} for name in names]})
    else:
        print("\n".join(names))
