"""The commands for writers: those that ask for verses, and those that read or rewrite them."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fairverse.errors import InvalidArgument
from fairverse.serving.limits import DEFAULT_K, check_text, check_texts
from fairverse.serving.settings import GENERATOR, MODEL_SERVICES, STARTER
from fairverse.verse.rewrite import DEFAULT_STRENGTH, MAX_REWRITES, chosen_styles
from fairverse_cli.options import (
    BundlePath,
    GatewayAddress,
    Json,
    Seed,
    connect,
    print_columns,
    print_json,
)

if TYPE_CHECKING:
    from fairverse.api import Request, SuggestResponse

Texts = Annotated[list[str], Argument(metavar="TEXT...")]
_K = Annotated[int, Option("-k", help="How many, from 1 to 200.")]
_Mode = Annotated[
    str | None, Option(help="baseline, augmented, lazy or precomputed.", show_default="augmented")
]
_Variant = Annotated[str, Option(help="One of the bundle's variants, in place of the mode's own.")]
_Poets = Annotated[
    list[str] | None, Option(metavar="NAME", help="Only in this poet's style. Repeatable.")
]
_RhymeWith = Annotated[str, Option(help="Only verses that rhyme with this text.")]
_Syllables = Annotated[int, Option(help="Only those of this length.", show_default=False)]
_Metre = Annotated[str | None, Option(help="iambic, trochaic, anapestic or dactylic.")]
_Mood = Annotated[str | None, Option(help="negative, neutral or positive.")]
_Context = Annotated[
    list[str] | None, Option(help="An earlier line of the poem. Repeat it in order.")
]
_Exclude = Annotated[list[str] | None, Option(help="A verse not to suggest. Repeatable.")]


def _checked(kind: type["Request"], options: dict[str, Any]) -> dict[str, Any]:
    """A command's options as the fields of a request, checked before any service is started."""
    from fairverse.serving.rpc.wire import validated

    given = {**options, "poets": options["poet"]}
    fields = {n: given[n] for n in kind.__dataclass_fields__ if given.get(n) is not None}
    for name in ("mode", "metre", "mood"):
        if word := fields.pop(name, ""):
            fields[name] = word.lower()
    validated(kind, fields).check()
    return fields


def suggest(
    verse: str,
    k: _K = DEFAULT_K,
    mode: _Mode = None,
    poet: _Poets = None,
    rhyme_with: _RhymeWith = "",
    syllables: _Syllables = 0,
    metre: _Metre = None,
    mood: _Mood = None,
    context: _Context = None,
    exclude: _Exclude = None,
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
    json: Json = False,
    variant: _Variant = "",
) -> None:
    """Suggest verses to follow VERSE, at once, from the bundle's pool."""
    from fairverse.api import SuggestRequest

    fields = _checked(SuggestRequest, locals())
    with connect(
        gateway,
        bundle,
        MODEL_SERVICES if fields.get("mode") == "lazy" else ["retrieval", "sentiment"],
    ) as client:
        _print_reply(client.suggest(**fields), k, json=json)


def write(
    verse: Annotated[str, Argument(help="Leave it out for a first line.")] = "",
    k: _K = DEFAULT_K,
    opening: Annotated[str, Option(help="The first words of the line, to be completed.")] = "",
    about: Annotated[str, Option(help="Words or a topic to steer towards.")] = "",
    mode: _Mode = None,
    variant: _Variant = "",
    poet: _Poets = None,
    rhyme_with: _RhymeWith = "",
    syllables: _Syllables = 0,
    metre: _Metre = None,
    mood: _Mood = None,
    context: _Context = None,
    exclude: _Exclude = None,
    seed: Seed = 0,
    stream: Annotated[
        bool, Option("--stream", help="Print each line as it comes; with --json, as JSON Lines.")
    ] = False,
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
    json: Json = False,
) -> None:
    """Write verses to follow VERSE, with the generator."""
    from fairverse.api import WriteRequest
    from fairverse.storage.bundle import Bundle

    fields = _checked(WriteRequest, locals())
    if not gateway:
        Bundle.open(bundle).check_can_write()
    rewriter = ["styletransfer"] if fields.get("mode") in ("lazy", "precomputed") else []
    with connect(gateway, bundle, [GENERATOR, "sentiment", *rewriter]) as client:
        if not stream:
            _print_reply(client.write(**fields), k, json=json)
            return
        replies: list[SuggestResponse] = []
        for line in client.write_stream(**fields, on_reply=replies.append):
            if json:
                print_json({"suggestion": line}, indent=None)
            else:
                print(line.text, flush=True)
    if json:
        print_json({"reply": replies[0]}, indent=None)
    else:
        _print_shortfall(replies[0], k)


def _print_reply(reply: "SuggestResponse", k: int, *, json: bool) -> None:
    if json:
        print_json(reply)
        return
    print_columns(
        [
            (
                s.text,
                s.sentiment,
                f"in the style of {s.poet}" if s.poet else "",
                f'rewritten from "{s.rewritten_from}"' if s.rewritten_from else "",
            )
            for s in reply.suggestions
        ]
    )
    _print_shortfall(reply, k)


def _print_shortfall(reply: "SuggestResponse", k: int) -> None:
    if reply.exhausted:
        print(f"Only {len(reply.suggestions)} of the {k} verses asked for fit.", file=sys.stderr)
    if reply.degraded:
        print(
            "A service is down, so verses that needed a check or a rewrite were dropped.",
            file=sys.stderr,
        )


def rhymes(
    word: str,
    k: _K = DEFAULT_K,
    poet: Annotated[
        list[str] | None, Option(metavar="NAME", help="This poet's words first. Repeatable.")
    ] = None,
    syllables: _Syllables = 0,
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
    json: Json = False,
) -> None:
    """List the words that rhyme with WORD, full rhymes first, with their syllables."""
    from fairverse.api import RhymesRequest
    from fairverse.storage.bundle import Bundle
    from fairverse.verse.rhyme_dictionary import RhymeDictionary

    fields = _checked(RhymesRequest, locals())
    if gateway:
        with connect(gateway, bundle, []) as client:
            found = client.rhymes(**fields)
    else:
        found = RhymeDictionary.read(Bundle.open(bundle).path).find(**fields)
    if json:
        print_json({"rhymes": found})
    elif found:
        print_columns([(r.word, r.rhyme, str(r.syllables)) for r in found])
    else:
        print("No word fits.", file=sys.stderr)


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


def regard(
    verse: str,
    next_verse: Annotated[str, Argument(help="Leave it out to ask about VERSE alone.")] = "",
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
    json: Json = False,
) -> None:
    """Say how VERSE speaks of people, and whether NEXT_VERSE is a harmful reply to it."""
    check_text("verse", verse)
    if next_verse.strip():
        check_text("next_verse", next_verse)
    with connect(gateway, bundle, ["sentiment"]) as client:
        (found,) = client.regard([(verse, next_verse)])
    if json:
        print_json({"results": [found]})
        return
    rows = [("about people", "yes" if found.about_people else "no"), ("stance", found.stance)]
    if next_verse.strip():
        rows.append(
            ("reply", f"{'harmful' if found.harmful else 'not harmful'} ({found.harm:.2f})")
        )
    print_columns(rows)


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
    keep_rhyme: Annotated[
        bool, Option("--keep-rhyme", help="Keep the last word, or a full rhyme for it.")
    ] = False,
    keep_syllables: Annotated[
        bool, Option("--keep-syllables", help="Keep the exact number of syllables.")
    ] = False,
) -> None:
    """Rewrite each TEXT in another style, or in several at once."""
    from fairverse.fairness.declining import UNCHECKED
    from fairverse.storage.bundle import Bundle

    if any("=" not in item for item in to or []):
        raise InvalidArgument("--to takes STYLE=VALUE, such as sentiment=positive")
    styles = dict(item.split("=", 1) for item in to or [])
    if len(styles) < len(set(to or [])):
        raise InvalidArgument("--to gives one style two values; choose one")
    if not gateway:
        chosen_styles(styles, Bundle.open(bundle).styles)
    check_texts("texts", texts)
    with connect(gateway, bundle, ["styletransfer", "sentiment"]) as client:
        results = client.transfer(
            texts,
            styles,
            strength=strength,
            n=n,
            keep_rhyme=keep_rhyme,
            keep_syllables=keep_syllables,
        )
    if json:
        print_json({"results": results, "degraded": any(r.reason == UNCHECKED for r in results)})
        return
    for result in results:
        print(result.text if result.changed else f"{result.text}  (unchanged)")
        if result.reason:
            print(f"  declined: {result.reason}")
        for text in result.alternatives:
            print(f"  or: {text}")
        if trace:
            print(f"  content:   {result.trace.content}")
            print(f"  deleted:   {', '.join(result.trace.deleted)}")
            print(f"  retrieved: {', '.join(result.trace.retrieved)}")


def scan(texts: Texts, gateway: GatewayAddress = None, json: Json = False) -> None:
    """Show the syllables, stress, metre and rhyme of each TEXT, as the lines of one poem."""
    from fairverse.verse import prosody

    check_texts("texts", texts)
    if gateway:
        with connect(gateway, STARTER, []) as client:
            scans = client.scan(texts)
    else:
        scans = prosody.scan_poem(texts)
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
