"""`docs/python.md` and `fairverse.__all__` describe the same API."""

import inspect
import re
from dataclasses import fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import fairverse

PAGE = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")


def first_column(heading):
    """The name that opens each row of the tables whose first column has this heading."""
    tables = re.findall(rf"^\| {heading} \|.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
    return sorted(re.findall(r"^\| `(\w+)", "".join(tables), re.MULTILINE))


def methods(client):
    return {
        name: method
        for name, method in inspect.getmembers(client, inspect.isfunction)
        if not name.startswith("_") and name != "close"
    }


def value_types(kind):
    """The dataclasses and enums in an annotation, and in their fields."""
    for argument in get_args(kind):
        yield from value_types(argument)
    if is_dataclass(kind):
        yield kind
        for field in fields(kind):
            yield from value_types(get_type_hints(kind)[field.name])
    elif inspect.isclass(kind) and issubclass(kind, Enum):
        yield kind


def test_the_page_lists_every_public_name_and_no_other():
    assert first_column("Name") == sorted(fairverse.__all__)


@pytest.mark.parametrize("client", [fairverse.Client, fairverse.AsyncClient, fairverse.Fairverse])
def test_the_page_lists_every_method_of_a_client(client):
    assert first_column("Method") == sorted(methods(client))


def test_every_value_that_a_client_returns_is_public():
    returned = {
        kind.__name__
        for method in methods(fairverse.Client).values()
        for kind in value_types(get_type_hints(method)["return"])
    }
    assert {"RhymeWord", "Trace", "Metre"} <= returned <= set(fairverse.__all__)
