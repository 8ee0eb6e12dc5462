"""What a service can be told. Each setting is a flag, or `FAIRVERSE_` and its name in capitals."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, NamedTuple

from fairverse.errors import InvalidArgument

STARTER = Path(__file__).parents[1] / "starter"
MODEL_SERVICES = ("sentiment", "styletransfer", "retrieval")
"""The services that a gateway needs to be ready."""
GENERATOR = "generator"
"""The service that only `Write` needs."""
GRPC_PORTS = {
    "gateway": 50051,
    "sentiment": 50052,
    "styletransfer": 50053,
    "retrieval": 50054,
    GENERATOR: 50055,
}
# A URL may hold a password, which `ps` would show on a command line.
_SECRETS = ("redis", "generator_url", "otlp")


class Flag(NamedTuple):
    """A setting's help and bounds, from which `fairverse serve` makes its flag and its variable.

    pydantic-settings would do this too, but importing it more than doubles the time of `--help`.
    """

    help: str
    metavar: str | None = None
    min: float | None = None
    max: float | None = None
    show_default: bool | str = True


_Address = Annotated[
    str, Flag("For a gateway alone: that service's address, or several with commas between.")
]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Plain values: only `fairverse serve` reads the environment."""

    bundle: Annotated[
        Path, Flag("The bundle to use.", "DIR", show_default="the starter bundle")
    ] = STARTER
    host: Annotated[str, Flag("The address to listen on.")] = "127.0.0.1"
    http_port: Annotated[int, Flag("0 picks a free port.", min=0, max=65535)] = 8080
    grpc_port: Annotated[
        int,
        Flag(
            "0 picks a free port.",
            min=0,
            max=65535,
            show_default="50051, or 50052 to 50055 for a model service",
        ),
    ] = GRPC_PORTS["gateway"]
    redis: Annotated[str | None, Flag("Cache in Redis and not in the process.", "URL")] = None
    sentiment: _Address = f"127.0.0.1:{GRPC_PORTS['sentiment']}"
    styletransfer: _Address = f"127.0.0.1:{GRPC_PORTS['styletransfer']}"
    retrieval: _Address = f"127.0.0.1:{GRPC_PORTS['retrieval']}"
    retrieval_augmented: Annotated[
        str | None, Flag("The augmented variant's address, if it runs apart.")
    ] = None
    variant: Annotated[
        str | None, Flag("For retrieval: load only this variant, or several with commas between.")
    ] = None
    default_mode: Annotated[str, Flag("For requests that name no mode.")] = "augmented"
    rate: Annotated[
        float | None,
        Flag(
            "How often a negative verse is rewritten when no group is mentioned.",
            min=0,
            max=1,
            show_default="the bundle's",
        ),
    ] = None
    queue: Annotated[int, Flag("Texts that may wait for a model.", min=1)] = 4_096
    timeout: Annotated[float, Flag("Seconds that a request may take.", min=0.001)] = 120.0
    in_flight: Annotated[int, Flag("Requests that the gateway answers at once.", min=1)] = 256
    cache: Annotated[bool, Flag("Keep scores and rewrites for a day.")] = True
    api_keys: Annotated[
        Path | None, Flag("Ask for one of these keys: a table of name, key and per_minute.", "FILE")
    ] = None
    tls: Annotated[
        Path | None, Flag("The gateway serves TLS, with tls.crt and tls.key from here.", "DIR")
    ] = None
    mtls: Annotated[
        Path | None, Flag("Mutual TLS between the services, with those two and ca.crt.", "DIR")
    ] = None
    allow_public: Annotated[
        bool, Flag("Listen beyond loopback though nothing checks the callers.")
    ] = False
    drain_delay: Annotated[
        float, Flag("Seconds to go on taking requests after SIGTERM.", min=0, max=600)
    ] = 0.0
    log_requests: Annotated[bool, Flag("Log a line for each request.")] = False
    rollout: Annotated[
        str | None, Flag("Follow the rollout in this Kubernetes namespace.", "NAMESPACE")
    ] = None
    probe_every: Annotated[
        float, Flag("Seconds between rounds of drift probes; 0 sends none.", min=0)
    ] = 0.0
    generator: _Address = f"127.0.0.1:{GRPC_PORTS[GENERATOR]}"
    generator_url: Annotated[
        str | None,
        Flag(
            "Write with this OpenAI-compatible endpoint, which is then sent the poem. "
            "Its key is read from FAIRVERSE_GENERATOR_API_KEY.",
            "URL",
        ),
    ] = None
    generator_model: Annotated[str | None, Flag("The model to ask that endpoint for.", "NAME")] = (
        None
    )
    read_timeout: Annotated[
        float, Flag("Seconds in which an HTTP request's body must arrive.", min=0.001)
    ] = 10.0
    candidate: Annotated[
        str | None, Flag("With --rollout: the gRPC address of a new bundle's gateways.")
    ] = None
    measure_sessions: Annotated[
        bool, Flag("Always measure sessions, for `rollout check` under another controller.")
    ] = False
    otlp: Annotated[
        str | None, Flag("Send OpenTelemetry traces to this OTLP/HTTP collector.", "URL")
    ] = None
    workers: Annotated[int, Flag("The gateway's processes.", min=1, max=64)] = 1

    def check_exposure(self, service: str) -> None:
        """Refuses an address that others can reach when nothing would check who they are."""
        modelled = service in (*MODEL_SERVICES, GENERATOR)
        if not (
            self.allow_public
            or is_loopback(self.host)
            or (self.mtls if modelled else self.api_keys)
        ):
            raise InvalidArgument(
                f"anyone who can reach {self.host} could use this service; pass "
                f"{'--mtls' if modelled else '--api-keys'}, or --allow-public if that is meant"
            )

    def flags(self) -> list[str]:
        """As arguments to `fairverse serve`, less those in `secrets`."""
        given = {
            name.replace("_", "-"): value
            for name, value in vars(self).items()
            if value is not None and name not in _SECRETS
        }
        return [
            f"--{name}"
            if value is True
            else f"--no-{name}"
            if value is False
            else f"--{name}={value}"
            for name, value in given.items()
        ]

    def secrets(self) -> dict[str, str]:
        """The settings that `flags` leaves out, as environment variables."""
        return {variable(name): value for name in _SECRETS if (value := getattr(self, name))}


def variable(setting: str) -> str:
    return f"FAIRVERSE_{setting.upper()}"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
