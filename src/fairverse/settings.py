"""What a service can be told. Each setting is a flag, or `FAIRVERSE_` and its name in capitals."""

from dataclasses import dataclass
from pathlib import Path

STARTER = Path(__file__).parent / "starter"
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

    def flags(self) -> list[str]:
        """As arguments to `fairverse serve`, less the Redis URL, whose password `ps` would show."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        return [
            f"--{name.replace('_', '-')}={value}"
            for name, value in given.items()
            if name != "redis"
        ]
