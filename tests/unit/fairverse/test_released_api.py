"""A program written against the last release keeps working. `tests/released` has its snapshot."""

import dis
import inspect
import re
import warnings
from importlib import import_module

import pytest

from fairverse import compat
from fairverse_cli import app
from released import RELEASED
from released.snapshot import interfaces

NAMES = (RELEASED / "python.txt").read_text().splitlines()
MODULES = [line for line in NAMES if ":" not in line]
MISSING = object()


def breakages(lines):
    return [f"{line}: {reason}" for line in lines if (reason := breakage(line))]


def breakage(line):
    path, bracket, parameters = line.partition("(")
    module, _, names = path.partition(":")
    name, *members = names.split(".")
    owner = import_module(module)
    with warnings.catch_warnings(record=True, action="always") as warned:
        found = getattr(owner, name, MISSING)
    if found is MISSING:
        return "is gone"
    if name not in vars(owner) and not any(w.category is DeprecationWarning for w in warned):
        return "has moved, with no DeprecationWarning"
    for member in members:
        if not has_member(found, member):
            return "is gone"
        found = getattr(found, member, None)
    return bracket and changed_arguments(parameters[:-1], found)


def has_member(kind, name):
    """An instance's attribute shows only as an annotation, or as an assignment in a method."""
    scopes = [vars(base) for base in getattr(kind, "__mro__", ())]
    return any(name in {**own, **own.get("__annotations__", {})} for own in scopes) or any(
        (step.opname, step.argval) == ("STORE_ATTR", name)
        for own in scopes
        for method in filter(inspect.isfunction, own.values())
        for step in dis.get_instructions(method)
    )


def changed_arguments(parameters, function):
    """Each call that the old signature allowed must bind, and to the same names."""
    old = inspect.signature(eval(f"lambda {parameters}: None")).parameters.values()
    new = inspect.signature(function)
    if lost := {p.kind for p in old if "*" in str(p)} - {p.kind for p in new.parameters.values()}:
        return f"takes no {lost.pop().description} arguments"
    named = [p for p in old if "*" not in str(p)]
    for given in (named, [p for p in named if p.default is p.empty]):
        for most_positional in (
            inspect.Parameter.POSITIONAL_ONLY,
            inspect.Parameter.VAR_POSITIONAL,
        ):
            args = [p.name for p in given if p.kind <= most_positional or p.name == "self"]
            try:
                bound = new.bind(*args, **{p.name: p.name for p in given if p.name not in args})
            except TypeError as error:
                return str(error)
            for name, value in bound.arguments.items():
                if value != name and "*" not in str(new.parameters[name])[:1]:
                    return f"{name} has taken the place of {value}"
    return None


@pytest.mark.parametrize("module", MODULES)
def test_every_released_name_imports_from_its_old_module_and_takes_its_old_arguments(module):
    import_module(module)
    assert breakages(line for line in NAMES if line.startswith(f"{module}:")) == []


def test_every_released_command_flag_and_route_is_still_there():
    released = (RELEASED / "interfaces.txt").read_text().splitlines()
    assert set(released) - set(interfaces(app)) == set()


@pytest.mark.parametrize(
    ("removed", "lost"),
    [
        ("fairverse.storage.files.checksum", "fairverse.files:checksum(path)"),
        ("fairverse.client.AsyncClient.close", "fairverse.client:AsyncClient.close(self)"),
        ("fairverse.serving.limits.MAX_K", "fairverse.limits:MAX_K"),
    ],
)
def test_the_check_notices_a_name_that_is_removed(monkeypatch, removed, lost):
    assert lost in NAMES
    monkeypatch.delattr(removed)
    assert breakage(lost) == "is gone"


def test_the_check_notices_a_renamed_class_with_no_row_in_the_table(monkeypatch):
    monkeypatch.delitem(compat.RENAMED, "fairverse_gateway.flights.Flights")
    assert breakage("fairverse_gateway.flights:Flights()") == "is gone"


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda path: None, "too many|unexpected"),
        (lambda path, codec=None: None, "unexpected keyword argument 'encoding'"),
        (lambda path, encoding: None, "missing a required argument"),
        (lambda path, *, encoding=None: None, "too many positional"),
        (lambda path, mode="r", encoding=None: None, "mode has taken the place of encoding"),
    ],
)
def test_the_check_notices_an_argument_that_is_removed_or_changed(monkeypatch, function, reason):
    (line,) = (line for line in NAMES if line.startswith("fairverse.files:open_text("))
    monkeypatch.setattr("fairverse.storage.files.open_text", function)
    assert re.search(reason, breakage(line))


def test_the_check_allows_a_new_optional_argument():
    assert changed_arguments("a, b=..., *, c=...", lambda a, b=1, d=2, *, e=3, c=4: None) is None
