"""Each way of importing an old name, and the declared public API."""

import pickle
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

import pytest

import fairverse
from fairverse import compat
from fairverse.storage.bundle import Bundle
from fairverse.verse.prosody.rhyme import ending
from fairverse_gateway.single_flight import SingleFlight
from fairverse_retrieval.towers.model import Heads
from rig import cli


def run(code):
    names = {}
    exec(code, names)
    return names


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("from fairverse.bundle import Bundle as found", Bundle),
        ("from fairverse import bundle; found = bundle.Bundle", Bundle),
        ("import fairverse; found = fairverse.bundle.Bundle", Bundle),
        ("from fairverse.bundle import *; found = Bundle", Bundle),
        ("import fairverse.prosody.rhyme; found = fairverse.prosody.rhyme.ending", ending),
        ("from fairverse.prosody import rhyme; found = rhyme.ending", ending),
        ("from fairverse.prosody import *; found = ending", ending),
        ("from fairverse_gateway.flights import Flights as found", SingleFlight),
        ("from fairverse_gateway.flights import *; found = Flights", SingleFlight),
        ("from fairverse_retrieval.towers import Heads as found", Heads),
        ("from fairverse_retrieval.towers import *; found = Heads", Heads),
    ],
)
def test_an_old_import_gives_the_current_object_with_a_warning(code, expected):
    with pytest.deprecated_call(match=" is now "):
        assert run(code)["found"] is expected


def test_the_warning_names_the_new_place_and_points_at_the_callers_line():
    with pytest.deprecated_call() as warned:
        from fairverse_gateway.flights import Flights  # noqa: F401
    assert str(warned[0].message) == (
        "fairverse_gateway.flights.Flights is now fairverse_gateway.single_flight.SingleFlight"
    )
    assert warned[0].filename == __file__


def test_a_star_import_has_the_old_name_of_what_was_renamed_in_place():
    with pytest.deprecated_call(match="twin"):
        names = run("from fairverse_pipeline.build.head_data import *")
    assert names["twin"] is names["counterfactual"]


def test_a_package_that_has_an_old_modules_name_gives_its_own_modules_with_no_warning():
    assert run("from fairverse_retrieval.towers import model")["model"].Heads is Heads


def test_a_pickle_that_names_an_old_module_loads():
    with pytest.deprecated_call():
        assert pickle.loads(b"cfairverse.bundle\nBundle\n.") is Bundle


def test_an_old_module_is_found_when_its_package_is_the_first_to_be_imported():
    packages = {name.partition(".")[0]: name for name in compat.MOVED_MODULES}
    for name in packages.values():
        subprocess.run([sys.executable, "-c", f"import {name}"], check=True)


@pytest.mark.parametrize("name", ["never_there", "_PARTS"])
def test_what_was_never_public_is_an_import_error_that_names_the_old_module(name):
    with pytest.raises(ImportError, match=rf"'{name}' from 'fairverse\.bundle'"):
        run(f"from fairverse.bundle import {name}")
    with pytest.raises(AttributeError, match=r"'fairverse\.bundle' has no"):
        getattr(import_module("fairverse.bundle"), name)


def test_every_row_of_the_table_leads_to_a_module():
    assert [new for new in compat.MOVED_MODULES.values() if not find_spec(new)] == []


def test_an_old_name_is_an_error_in_the_tests_and_in_the_processes_that_they_start():
    code = "from fairverse.bundle import Bundle"
    with pytest.raises(DeprecationWarning):
        run(code)
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ran.returncode, "DeprecationWarning" in ran.stderr) == (1, True)


def test_the_public_api_imports_with_no_warning():
    names = run("from fairverse import *")
    assert names.keys() - {"__builtins__"} == set(fairverse.__all__)
    assert (names["Bundle"], names["scan"]("The sea").syllables) == (Bundle, 2)
    assert not hasattr(fairverse, "never_there")


def test_the_command_and_the_package_give_the_version():
    assert fairverse.__version__ == version("fairverse")
    assert cli("--version").stdout == f"fairverse {version('fairverse')}\n"
