"""The `fairverse` command. Each subcommand imports its work when it runs, so `--help` is instant."""

import logging
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

import fairverse
from fairverse.errors import FairverseError
from fairverse_cli import audit, augment, build, prefetch, rollout, serve, verses

app = typer.Typer(
    help="Suggests the next line of a poem, and measures and reduces the bias of its suggestions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    serve.serve,
    prefetch.fetch,
    prefetch.prefetch,
    verses.suggest,
    verses.write,
    verses.rhymes,
    verses.score,
    verses.regard,
    verses.transfer,
    verses.scan,
    verses.poets,
    build.corpus,
    build.build,
    build.add_poet,
    build.add_style,
    augment.augment,
    augment.merge,
    audit.audit,
    audit.prompts,
):
    app.command()(command)
app.add_typer(audit.study, name="study")
app.add_typer(rollout.rollout, name="rollout")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"fairverse {fairverse.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None: ...


def main() -> None:
    logging.basicConfig(format="%(message)s")
    for package in ("fairverse", "fairverse_models", "fairverse_pipeline"):
        logging.getLogger(package).setLevel(logging.INFO)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # As an exception, so that whatever the command started is stopped on the way out.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="fairverse")
    except FairverseError as error:
        _fail(str(error))
    except ModuleNotFoundError as error:
        _fail(
            f'this needs {error.name}; install Fairverse with its "all" extra: pip install ".[all]"'
        )
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> NoReturn:
    from fairverse.serving.lifecycle import announce_failure

    announce_failure(message)
    sys.exit(2)
