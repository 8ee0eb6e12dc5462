from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from browser.scripted_models import Models, gateway_over_models
from rig import program

expect.set_options(timeout=30_000)
CLIPBOARD = ["clipboard-read", "clipboard-write"]


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture(scope="package")
def scripted_gateway(browser):
    models = Models()
    with gateway_over_models(models) as gateway:
        yield models, gateway.http


@pytest.fixture
def models(scripted_gateway):
    scripted_gateway[0].reset()
    return scripted_gateway[0]


@pytest.fixture
def address(scripted_gateway, models):
    return scripted_gateway[1]


@pytest.fixture(scope="package")
def shared_profile(browser, scripted_gateway):
    """A tab opens in half the time in a profile that has the page's files cached."""
    return browser.new_context(base_url=scripted_gateway[1], permissions=CLIPBOARD)


@contextmanager
def tab_in(profile):
    """The test fails if a script throws in any of the profile's tabs."""
    errors = []

    def record(found):
        errors.append(found.error)

    profile.on("weberror", record)
    yield profile.new_page()
    for tab in profile.pages:
        tab.close()
    profile.remove_listener("weberror", record)
    assert errors == []


@pytest.fixture
def unopened(shared_profile, address):
    """A blank tab, with nothing stored."""
    with tab_in(shared_profile) as tab:
        shared_profile.new_cdp_session(tab).send(
            "Storage.clearDataForOrigin", {"origin": address, "storageTypes": "local_storage"}
        )
        yield tab


@pytest.fixture
def page(unopened):
    unopened.goto("/")
    return unopened


@pytest.fixture
def screen():
    return {}


@pytest.fixture
def private(browser, address, screen):
    """A blank tab in a profile of its own, for a test that sets the clock or the `screen`."""
    with (
        browser.new_context(base_url=address, permissions=CLIPBOARD, **screen) as profile,
        tab_in(profile) as tab,
    ):
        yield tab
