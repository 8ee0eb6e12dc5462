"""Records a release's Python names, flags, routes and protos: `make snapshot RELEASE=commit`."""

import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import griffe
import typer

from released import RELEASED, checkout, environment, packages

# `buf breaking` checks the protos that the stubs come from.
SKIPPED_MODULES = ("fairverse.v1", "fairverse.__main__")
# Loggers and type variables have public names, but are of no use to a caller.
SKIPPED_VALUES = ("logging.getLogger(", "TypeVar(", "ParamSpec(")


def python_names(root):
    """Lines such as `module`, `module:CONSTANT` and `module:Class.method(self, a, b=...)`."""
    found = packages(root)
    loader = griffe.GriffeLoader(
        search_paths=[package.parent for package in found], allow_inspection=False
    )
    loaded = [loader.load(package.name, try_relative_path=False) for package in found]
    return sorted(line for package in loaded for line in _module(package))


def _module(module):
    if module.path in SKIPPED_MODULES:
        return
    yield module.path
    for name, member in module.members.items():
        if member.is_alias:
            if name in (module.exports or ()):
                yield f"{module.path}:{name}"
        elif name.startswith("_"):
            continue
        elif member.is_module:
            yield from _module(member)
        else:
            yield from _member(f"{module.path}:{name}", member)


def _member(path, member):
    if member.is_function:
        yield path + _signature(member, bound="classmethod" in member.labels)
    elif member.is_class:
        members = dict(member.all_members)
        init = members.pop("__init__", None)
        yield path + (_signature(init, bound=True) if init else "")
        for name, own in members.items():
            is_special = own.is_function and name.endswith("__") and name != "__post_init__"
            if is_special or not name.startswith("_"):
                yield from _member(f"{path}.{name}", own)
    elif not str(member.value).startswith(SKIPPED_VALUES):
        yield path


def _signature(function, bound):
    kinds, parts = griffe.ParameterKind, []
    stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}
    parameters = list(function.parameters)[bound:]
    for own in parameters:
        if own.kind is kinds.keyword_only and not any(part[0] == "*" for part in parts):
            parts.append("*")
        default = "" if own.required or own.kind in stars else "=..."
        parts.append(stars.get(own.kind, "") + own.name + default)
    if positional := sum(own.kind is kinds.positional_only for own in parameters):
        parts.insert(positional, "/")
    return f"({', '.join(parts)})"


def commands(command, path="fairverse"):
    """Lines such as `fairverse study read`, `fairverse serve --host` and `fairverse scan #1`."""
    yield path
    arguments = [own for own in command.params if own.param_type_name == "argument"]
    yield from (f"{path} #{number}" for number in range(1, len(arguments) + 1))
    for option in (own for own in command.params if own not in arguments):
        yield from (f"{path} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, f"{path} {name}")


def interfaces(cli):
    """The commands and flags of the Typer app `cli`, and the HTTP routes of the imported code."""
    from fairverse_gateway.http import create_app

    routes = [
        f"{method} {route.path}"
        for route in create_app(MagicMock()).routes
        for method in getattr(route, "methods", None) or ["GET"]
    ]
    return sorted({*commands(typer.main.get_command(cli)), *routes})


def _add(name, lines):
    """Earlier releases' lines stay. To end support for one, delete it by hand."""
    path = RELEASED / name
    path.write_text("\n".join(sorted({*path.read_text().splitlines(), *lines})) + "\n")


def record(commit):
    code = (
        "from fairverse.cli import app; from released.snapshot import interfaces;"
        "print(*interfaces(app), sep='\\n')"
    )
    with checkout(commit) as root:
        _add("python.txt", python_names(root))
        command = [sys.executable, "-c", code]
        listed = subprocess.check_output(command, env=environment(root), text=True)
        _add("interfaces.txt", listed.splitlines())
        buf, image = Path(sys.executable).with_name("buf"), RELEASED / "protos.binpb"
        subprocess.run(
            [buf, "build", root / "proto", "--exclude-source-info", "-o", image], check=True
        )


if __name__ == "__main__":
    record(sys.argv[1])
