"""What a service can be told. Each setting is a flag, or `FAIRVERSE_` and its name in capitals."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

from fairverse.errors import InvalidArgument

STARTER = Path(__file__).parents[1] / "starter"
MODEL_SERVICES = ("sentiment", "styletransfer", "retrieval")
GRPC_PORTS = {"gateway": 50051, "sentiment": 50052, "styletransfer": 50053, "retrieval": 50054}


@dataclass(frozen=True, kw_only=True)
class Settings:
    bundle: Path = STARTER
    host: str = "127.0.0.1"
    http_port: int = 8080
    grpc_port: int = GRPC_PORTS["gateway"]
    redis: str | None = None
    sentiment: str = f"127.0.0.1:{GRPC_PORTS['sentiment']}"
    styletransfer: str = f"127.0.0.1:{GRPC_PORTS['styletransfer']}"
    retrieval: str = f"127.0.0.1:{GRPC_PORTS['retrieval']}"
    retrieval_augmented: str | None = None
    variant: str | None = None
    default_mode: str = "augmented"
    rate: float | None = None
    queue: int = 4_096
    timeout: float = 120.0
    in_flight: int = 256
    cache: bool = True
    api_keys: Path | None = None
    tls: Path | None = None
    mtls: Path | None = None
    allow_public: bool = False
    drain_delay: float = 0.0
    log_requests: bool = False
    rollout: str | None = None
    probe_every: float = 0.0

    def check_exposure(self, service: str) -> None:
        """Refuses an address that others can reach when nothing would check who they are."""
        modelled = service in MODEL_SERVICES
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
        """As arguments to `fairverse serve`, less the Redis URL, whose password `ps` would show."""
        given = {n.replace("_", "-"): value for n, value in vars(self).items() if value is not None}
        return [
            f"--{name}"
            if value is True
            else f"--no-{name}"
            if value is False
            else f"--{name}={value}"
            for name, value in given.items()
            if name != "redis"
        ]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
