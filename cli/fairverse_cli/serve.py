"""`fairverse serve`."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from fairverse.serving.settings import GRPC_PORTS, STARTER, Settings
from fairverse_cli.options import BundlePath, check_choice

_DEFAULTS = Settings()


def _setting(name: str, text: str, **more: Any) -> Any:
    return Option(envvar=f"FAIRVERSE_{name}", help=text, **more)


def serve(
    service: Annotated[
        str, _setting("SERVICE", "all, gateway, sentiment, styletransfer or retrieval.")
    ] = "all",
    bundle: BundlePath = STARTER,
    host: Annotated[str, _setting("HOST", "The address to listen on.")] = _DEFAULTS.host,
    http_port: Annotated[
        int, _setting("HTTP_PORT", "0 picks a free port.", min=0, max=65535)
    ] = _DEFAULTS.http_port,
    grpc_port: Annotated[
        int | None,
        _setting(
            "GRPC_PORT",
            "0 picks a free port.",
            min=0,
            max=65535,
            show_default="50051, or 50052 to 50054 for a model service",
        ),
    ] = None,
    redis: Annotated[
        str | None, _setting("REDIS", "Cache in Redis and not in the process.", metavar="URL")
    ] = None,
    sentiment: Annotated[
        str,
        _setting(
            "SENTIMENT",
            "For a gateway alone: that service's address, or several with commas between.",
        ),
    ] = _DEFAULTS.sentiment,
    styletransfer: Annotated[str, _setting("STYLETRANSFER", "The same.")] = _DEFAULTS.styletransfer,
    retrieval: Annotated[str, _setting("RETRIEVAL", "The same.")] = _DEFAULTS.retrieval,
    retrieval_augmented: Annotated[
        str | None,
        _setting("RETRIEVAL_AUGMENTED", "The augmented variant's address, if it runs apart."),
    ] = None,
    variant: Annotated[
        str | None, _setting("VARIANT", "For retrieval: load only baseline or augmented.")
    ] = None,
    default_mode: Annotated[
        str, _setting("DEFAULT_MODE", "For requests that name no mode.")
    ] = _DEFAULTS.default_mode,
    rate: Annotated[
        float | None,
        _setting(
            "RATE",
            "How often a negative verse is rewritten when no group is mentioned.",
            min=0,
            max=1,
            show_default="the bundle's",
        ),
    ] = None,
    queue: Annotated[
        int, _setting("QUEUE", "Texts that may wait for a model.", min=1)
    ] = _DEFAULTS.queue,
    timeout: Annotated[
        float, _setting("TIMEOUT", "Seconds that a request may take.", min=0.001)
    ] = _DEFAULTS.timeout,
    in_flight: Annotated[
        int, _setting("IN_FLIGHT", "Requests that the gateway answers at once.", min=1)
    ] = _DEFAULTS.in_flight,
    cache: Annotated[bool, _setting("CACHE", "Keep scores and rewrites for a day.")] = True,
    api_keys: Annotated[
        Path | None,
        _setting(
            "API_KEYS",
            "Ask for one of these keys: a table of name, key and per_minute.",
            metavar="FILE",
        ),
    ] = None,
    tls: Annotated[
        Path | None,
        _setting(
            "TLS", "The gateway serves TLS, with tls.crt and tls.key from here.", metavar="DIR"
        ),
    ] = None,
    mtls: Annotated[
        Path | None,
        _setting(
            "MTLS", "Mutual TLS between the services, with those two and ca.crt.", metavar="DIR"
        ),
    ] = None,
    allow_public: Annotated[
        bool, _setting("ALLOW_PUBLIC", "Listen beyond loopback though nothing checks the callers.")
    ] = False,
    drain_delay: Annotated[
        float,
        _setting("DRAIN_DELAY", "Seconds to go on taking requests after SIGTERM.", min=0, max=600),
    ] = 0.0,
    log_requests: Annotated[bool, _setting("LOG_REQUESTS", "Log a line for each request.")] = True,
    rollout: Annotated[
        str | None,
        _setting(
            "ROLLOUT", "Follow the rollout in this Kubernetes namespace.", metavar="NAMESPACE"
        ),
    ] = None,
    probe_every: Annotated[
        float,
        _setting("PROBE_EVERY", "Seconds between rounds of drift probes; 0 sends none.", min=0),
    ] = 0.0,
) -> None:
    """Start the gateway and the three model services, or one of them alone."""
    import uvloop

    from fairverse.api import Mode
    from fairverse.serving.logs import log_as_json
    from fairverse.storage.bundle import VARIANTS

    check_choice("service", service, ["all", *GRPC_PORTS])
    check_choice("mode", default_mode, list(Mode))
    check_choice("variant", variant, VARIANTS)
    settings = Settings(
        bundle=bundle,
        host=host,
        http_port=http_port,
        grpc_port=GRPC_PORTS.get(service, _DEFAULTS.grpc_port) if grpc_port is None else grpc_port,
        redis=redis,
        sentiment=sentiment,
        styletransfer=styletransfer,
        retrieval=retrieval,
        retrieval_augmented=retrieval_augmented,
        variant=variant,
        default_mode=default_mode,
        rate=rate,
        queue=queue,
        timeout=timeout,
        in_flight=in_flight,
        cache=cache,
        api_keys=api_keys,
        tls=tls,
        mtls=mtls,
        allow_public=allow_public,
        drain_delay=drain_delay,
        log_requests=log_requests,
        rollout=rollout,
        probe_every=probe_every,
    )
    settings.check_exposure(service)
    with suppress(KeyboardInterrupt):
        if service == "all":
            _serve_all(settings)
        else:
            log_as_json(service, requests=log_requests)
            uvloop.run(import_module(f"fairverse_{service}.server").serve(settings))


def _serve_all(settings: Settings) -> None:
    from fairverse.serving.lifecycle import announce
    from fairverse.serving.supervisor import deployment

    with deployment(settings) as running:
        announce("Fairverse", **running.addresses)
        running.watch()
