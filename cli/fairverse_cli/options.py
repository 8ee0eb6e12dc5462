"""Options and output that several commands share."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fairverse.errors import InvalidArgument
from fairverse.serving.settings import STARTER, Settings

if TYPE_CHECKING:
    from fairverse.client import Client

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
BundlePath = Annotated[
    Path,
    Option(
        "--bundle",
        envvar="FAIRVERSE_BUNDLE",
        metavar="DIR",
        help="The bundle to use.",
        show_default="the starter bundle",
    ),
]
GatewayAddress = Annotated[
    str | None,
    Option(
        envvar="FAIRVERSE_GATEWAY",
        metavar="HOST:PORT",
        help="A running gateway's gRPC address. Without it, the command starts its own.",
    ),
]
Namespace = Annotated[str, Option(envvar="FAIRVERSE_NAMESPACE", help="In Kubernetes.")]
Seed = Annotated[
    int, Option(min=0, max=2**32, envvar="FAIRVERSE_SEED", help="The seed of every random draw.")
]


@contextmanager
def connect(
    gateway: str | None, bundle: Path, services: Sequence[str], traffic: str = "interactive"
) -> Iterator["Client"]:
    """A client of `gateway`, or else of a gateway and `services` that last as long as the block."""
    from fairverse.client import Client
    from fairverse.serving.supervisor import deployment

    if gateway:
        if gateway.startswith(("http://", "https://")):
            raise InvalidArgument(
                "--gateway takes the gRPC address, such as 127.0.0.1:50051, and not a URL"
            )
        trust = os.environ.get("FAIRVERSE_TRUST", "")
        key = os.environ.get("FAIRVERSE_API_KEY")
        with Client(
            gateway, api_key=key, tls=trust == "system" or trust, traffic=traffic
        ) as client:
            if bundle != STARTER:
                _check_served(client, bundle)
            yield client
        return
    settings = Settings(bundle=bundle, http_port=0, grpc_port=0)
    with deployment(settings, services) as running, Client(running.addresses["grpc"]) as client:
        running.wait_until_ready()
        yield client


def _check_served(client: "Client", path: Path) -> None:
    from fairverse.storage.bundle import Bundle

    if (own := Bundle.open(path).id) != (served := client.bundle().id):
        raise InvalidArgument(
            f"--bundle {path} is bundle {own}, but the gateway at {client.address} serves "
            f"{served}; leave out --bundle or --gateway, or unset its FAIRVERSE_ variable"
        )


def print_json(value: object, *, indent: int | None = 2) -> None:
    print(json.dumps(value, indent=indent, default=asdict), flush=True)


def print_columns(rows: Sequence[Sequence[str]], align: str = "") -> None:
    """`align` has a ">" for each column that is set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, widths, align.ljust(len(widths), "<"), strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, width, side in cells).rstrip())


def check_choice(name: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise InvalidArgument(f'{name} "{value}" is unknown; choose {", ".join(choices)}')
