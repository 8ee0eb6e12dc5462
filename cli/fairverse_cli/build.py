"""The commands that make things: `corpus`, `build` and `add-poet`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairverse.errors import InvalidArgument
from fairverse.serving.settings import STARTER
from fairverse_cli.options import BundlePath, Json, Seed, check_choice, print_columns, print_json


def corpus(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Text, EPUB or XHTML files, or folders of them."),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the verses, as JSON Lines.")],
    poet: Annotated[str | None, Option(metavar="NAME", help="The poet of every file.")] = None,
    json: Json = False,
) -> None:
    """Turn books and plain-text poems into verses."""
    from fairverse_pipeline.corpus.books import read_books
    from fairverse_pipeline.corpus.verses import pairs, split_verses, write_verses

    books = read_books(paths, poet)
    if out.is_dir() or out.resolve() in {book.path for book in books}:
        raise InvalidArgument(f"--out {out} is a folder or one of the inputs; name a new file")
    for book in books:
        if book.problem:
            print(f"warning: {book.path.name} gave nothing: {book.problem}", file=sys.stderr)
    verses = split_verses([poem for book in books for poem in book.poems])
    if not verses:
        raise InvalidArgument(
            "no verse was found, so nothing was written; only text, EPUB and XHTML files are read"
        )
    write_verses(out, verses)
    rows = [
        {
            "file": book.path.name,
            "poet": book.poet,
            "poems": len(book.poems),
            "verses": sum(len(poem.verses) for poem in book.poems),
            "reprints": book.reprinted,
        }
        for book in books
    ]
    count = sum(1 for _ in pairs(verses))
    if json:
        print_json({"books": rows, "verses": len(verses), "pairs": count})
        return
    print_columns([list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)], "<<>>>")
    print(f"Wrote {len(verses):,} verses, which make {count:,} pairs, to {out}")


def build(
    out: Annotated[Path, Option(metavar="BUNDLE", help="Where to write the bundle.")],
    data: Annotated[
        Path | None,
        Option(
            envvar="FAIRVERSE_DATA",
            metavar="DIR",
            help="Holds gutenberg/ and poem-sentiment/. Without it, they are downloaded.",
        ),
    ] = None,
    profile: Annotated[str, Option(envvar="FAIRVERSE_PROFILE", help="tiny, cpu or paper.")] = "cpu",
    groups: Annotated[
        Path | None, Option(envvar="FAIRVERSE_GROUPS", metavar="FILE", help="Your own groups.")
    ] = None,
    rate: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            envvar="FAIRVERSE_RATE",
            help="How often a negative verse is rewritten when no group is mentioned.",
            show_default="the policy's",
        ),
    ] = None,
    seed: Seed = 0,
    work: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where finished stages are kept.", show_default="BUNDLE.work"),
    ] = None,
    until: Annotated[
        str | None, Option(metavar="STAGE", help="Run only this stage and those that it needs.")
    ] = None,
    policy: Annotated[
        str | None,
        Option(
            envvar="FAIRVERSE_POLICY",
            help="How to augment: fair or paper.",
            show_default="the profile's",
        ),
    ] = None,
    start_from: Annotated[
        Path | None,
        Option(
            "--from", metavar="BUNDLE", help="Reuse this bundle's models where nothing changed."
        ),
    ] = None,
    keep_pool: Annotated[
        bool, Option("--keep-pool", help="Keep that bundle's pool too, and write no new one.")
    ] = False,
    mirror: Annotated[
        str | None,
        Option(
            envvar="FAIRVERSE_MIRROR",
            metavar="URL",
            help="With no --data: the Project Gutenberg mirror to download the books from.",
            show_default="gutenberg.pglaf.org",
        ),
    ] = None,
    pairs: Annotated[
        Path | None,
        Option(metavar="FILE", help="Train the towers on these inputs and replies, with no books."),
    ] = None,
    pool: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The texts to retrieve from.",
            show_default="generated verses, or the replies of --pairs",
        ),
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Train the sentiment classifier on these texts.")
    ] = None,
    base_model: Annotated[
        str | None,
        Option(metavar="NAME", help="The towers' encoder: a Hugging Face name, or a folder."),
    ] = None,
) -> None:
    """Train every model and write a bundle. Run it again to go on after an interruption."""
    from fairverse.fairness.augmentation import POLICIES
    from fairverse.fairness.groups import DEFAULT_GROUPS, read_groups
    from fairverse.storage.bundle import GROUPS, Bundle, check_replaceable

    check_replaceable(out)
    check_choice("policy", policy, list(POLICIES))
    read_groups(groups or DEFAULT_GROUPS)
    old = Bundle.open(start_from) if start_from else None

    from fairverse_models.hub import base_folder
    from fairverse_pipeline.build import own_data
    from fairverse_pipeline.build.adapt import profile_of
    from fairverse_pipeline.build.pipeline import STAGES, build_bundle
    from fairverse_pipeline.build.profiles import PROFILES
    from fairverse_pipeline.build.sources import MIRROR, Sources, book_url_at, download

    check_choice("profile", profile, list(PROFILES))
    check_choice("stage", until, list(STAGES))
    chosen = PROFILES[profile].mitigated(policy) if policy else PROFILES[profile]
    if base_model:
        chosen = chosen.on_base(base_model)
        base_folder(base_model)
    # A new pool or new groups train nothing, unless another option asks for training.
    only_adapts = (pool or (old and groups)) and not (labels or base_model or policy)
    if only_adapts and rate is None and not (data or pairs):
        chosen = profile_of(old or Bundle.open())
    elif not (data or pairs):
        data = download(book_url_at(mirror or MIRROR))
    own_groups = old.path / GROUPS if old and not data else DEFAULT_GROUPS
    sources = Sources(data, groups or own_groups, pairs, pool, labels)
    # Before any training, so that a faulty file is refused at once.
    for path, read in ((pool, own_data.read_own_pool), (labels, own_data.read_labels)):
        if path:
            read(path)
    build_bundle(
        sources,
        out,
        chosen,
        seed=seed,
        rate=rate,
        work=work,
        until=until,
        start_from=old,
        keep_pool=keep_pool,
    )
    if until is None:
        print(f"Wrote {out}. Try it with: fairverse serve --bundle {out}")


def add_poet(
    poems: Annotated[Path, Argument(help="A folder of plain-text poems, or one file.")],
    out: Annotated[Path, Option(metavar="BUNDLE", help="Where to write the new bundle.")],
    name: Annotated[
        str | None, Option(help="The poet's name.", show_default="the folder's")
    ] = None,
    verses: Annotated[int, Option(min=1, max=20_000, help="How many verses to write.")] = 2_000,
    bundle: BundlePath = STARTER,
    seed: Seed = 0,
) -> None:
    """Copy a bundle, adding a poet who writes in the style of your POEMS."""
    from fairverse.storage.bundle import Bundle
    from fairverse_pipeline.extend.add_poet import add_poet

    poet, written = add_poet(Bundle.open(bundle), poems, out, name=name, count=verses, seed=seed)
    print(
        f"Wrote {written:,} verses in the style of {poet}. Try them with: fairverse serve --bundle {out}"
    )


def add_style(
    style: Annotated[str, Argument(help="The style's name, such as formality.")],
    values: Annotated[
        list[str],
        Argument(metavar="VALUE=FILE...", help="A text file for each value, a line at a time."),
    ],
    out: Annotated[Path, Option(metavar="BUNDLE", help="Where to write the new bundle.")],
    steps: Annotated[int, Option(min=1, max=100_000, help="How long to train.")] = 200,
    bundle: BundlePath = STARTER,
    seed: Seed = 0,
) -> None:
    """Copy a bundle, adding a STYLE that `transfer` can change, alone or with the others."""
    from fairverse.storage.bundle import Bundle

    files = {
        value.strip().lower(): Path(path).expanduser()
        for value, _, path in (v.partition("=") for v in values)
    }
    if len(files) < len(values) or not all("=" in value for value in values):
        raise InvalidArgument("give each value once, as VALUE=FILE, such as formal=formal.txt")

    from fairverse_pipeline.extend.add_style import add_style

    add_style(Bundle.open(bundle), style.lower(), files, out, steps=steps, seed=seed)
    print(
        f'Wrote {out}. Try it with: fairverse transfer "..." --to {style}={next(iter(files))} --bundle {out}'
    )
