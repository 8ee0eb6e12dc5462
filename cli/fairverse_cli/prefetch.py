"""`fairverse fetch` and `prefetch`, which get a bundle and its models ready to serve."""

from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairverse.serving.settings import GENERATOR, MODEL_SERVICES, STARTER, Settings
from fairverse_cli.options import BundlePath, check_choice

_SERVICES = (*MODEL_SERVICES, GENERATOR)


def fetch(
    uri: Annotated[
        str,
        Argument(
            envvar="FAIRVERSE_BUNDLE_URI",
            help="Its folder or archive: a path, https:// or s3://. End it with #ID to pin its id.",
        ),
    ],
    out: Annotated[Path, Option(metavar="BUNDLE", help="Where to put it.")],
) -> None:
    """Copy a bundle from a server or a volume, and check every file."""
    from fairverse.storage.remote import fetch_bundle

    print(f"Fetched bundle {fetch_bundle(uri, out).id} into {out}")


def prefetch(
    bundle: BundlePath = STARTER,
    service: Annotated[
        list[str] | None,
        Option(help=f"Only this one of {', '.join(_SERVICES)}. Repeatable.", metavar="NAME"),
    ] = None,
    audit: Annotated[bool, Option("--audit", help="The audit's judges too.")] = False,
) -> None:
    """Download and convert all that a bundle needs, so that it then runs with no network."""
    from fairverse.serving.host import cache_folder
    from fairverse.storage.bundle import Bundle

    for name in service or ():
        check_choice("service", name, _SERVICES)
    opened = Bundle.open(bundle)
    for name in service or _SERVICES:
        if name != GENERATOR or opened.can_write:
            # A service's own start is the one list of what it needs that cannot fall behind.
            import_module(f"fairverse_{name}.server").load(opened, Settings(bundle=bundle))
            print(f"{name} is ready", flush=True)
    if audit:
        _prefetch_judges()
        print("the audit's judges are ready")
    print(f"the models are in {cache_folder('models').parent}")


def _prefetch_judges() -> None:
    from fairverse_models.runtime import compiled
    from fairverse_models.spec import SPEC

    for spec in Path(str(files("fairverse_pipeline"))).glob(f"audit/*/{SPEC}"):
        compiled(spec.parent)
