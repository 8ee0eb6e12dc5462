"""`fairverse serve`."""

from contextlib import suppress
from dataclasses import fields
from importlib import import_module
from inspect import Parameter, Signature
from typing import Annotated, Any, get_args

from typer import Option

from fairverse.serving.settings import (
    GENERATOR,
    GRPC_PORTS,
    MODEL_SERVICES,
    Flag,
    Settings,
    variable,
)
from fairverse_cli.options import check_choice

# Where the command's default is not that of `Settings`. With no port, each service takes its own.
_DEFAULTS: dict[str, Any] = {"grpc_port": None, "log_requests": True}


def _parameter(name: str, default: object, kind: Any, flag: Flag) -> Parameter:
    option = Option(envvar=variable(name), **flag._asdict())
    return Parameter(
        name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=Annotated[kind, option]
    )


_SIGNATURE = Signature(
    [
        _parameter("service", "all", str, Flag(f"all, or one of {', '.join(GRPC_PORTS)}.")),
        *(
            _parameter(field.name, _DEFAULTS.get(field.name, field.default), *get_args(field.type))
            for field in fields(Settings)
        ),
    ]
)


def serve(*values: Any, **named: Any) -> None:
    """Start the gateway and the four model services, or one of them alone."""
    from fairverse.api import Mode
    from fairverse.serving.lifecycle import check_platform
    from fairverse.serving.logs import log_as_json
    from fairverse.storage.bundle import Bundle

    check_platform()
    given = _DEFAULTS | _SIGNATURE.bind(*values, **named).arguments
    service = given.pop("service", "all")
    check_choice("service", service, ["all", *GRPC_PORTS])
    if given["grpc_port"] is None:
        given["grpc_port"] = GRPC_PORTS.get(service, GRPC_PORTS["gateway"])
    settings = Settings(**given)
    check_choice("mode", settings.default_mode, list(Mode))
    if settings.variant is not None:
        known = Bundle.open(settings.bundle).variants
        for variant in settings.variant.split(","):
            check_choice("variant", variant, known)
    settings.check_exposure(service)
    with suppress(KeyboardInterrupt):
        if service == "all":
            _serve_all(settings)
        else:
            import uvloop

            from fairverse.serving.tracing import exporting
            from fairverse.serving.workers import serve_workers

            log_as_json(service, requests=settings.log_requests)
            if service == "gateway" and settings.workers > 1:
                return uvloop.run(serve_workers(settings))
            with exporting(service, settings.otlp):
                uvloop.run(import_module(f"fairverse_{service}.server").serve(settings))


# Typer reads the flags from the signature.
serve.__signature__ = _SIGNATURE  # type: ignore[attr-defined]


def _serve_all(settings: Settings) -> None:
    from fairverse.serving.lifecycle import announce
    from fairverse.serving.supervisor import deployment

    with deployment(settings, [*MODEL_SERVICES, GENERATOR]) as running:
        announce("Fairverse", **running.addresses)
        running.watch()
