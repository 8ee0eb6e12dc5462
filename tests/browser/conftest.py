from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from browser.scripted_models import Models, gateway_over_models
from rig import program

# On a busy machine, loading the page can outlast Playwright's 30 s.
MILLISECONDS = 120_000
expect.set_options(timeout=MILLISECONDS)
CLIPBOARD = ["clipboard-read", "clipboard-write"]
START_AFRESH = """async () => {
  const modules = ["current", "format", "library"].map((name) => import(`/web/poem/${name}.js`));
  const [{ open }, { newPoem }, { add }] = await Promise.all(modules);
  document.querySelector("dialog[open]")?.close();
  document.querySelector("#tab-lines").click();
  open(add(newPoem()));
  document.querySelector(".cm-content").focus();
}"""


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"), args=["--disable-gpu"]
        )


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


def new_profile(browser, address, **screen):
    profile = browser.new_context(base_url=address, permissions=CLIPBOARD, **screen)
    profile.set_default_timeout(MILLISECONDS)
    return profile


@pytest.fixture(scope="package")
def shared_profile(browser, scripted_gateway):
    """A tab opens in half the time in a profile that has the page's files cached."""
    return new_profile(browser, scripted_gateway[1])


@contextmanager
def no_script_errors(profile):
    errors = []

    def record(found):
        errors.append(found.error)

    profile.on("weberror", record)
    yield
    profile.remove_listener("weberror", record)
    assert errors == []


@pytest.fixture
def unopened(shared_profile, address):
    """A blank tab, with nothing stored. No other tab of the profile is open."""
    with no_script_errors(shared_profile):
        tab = shared_profile.new_page()
        shared_profile.new_cdp_session(tab).send(
            "Storage.clearDataForOrigin", {"origin": address, "storageTypes": "local_storage"}
        )
        yield tab
        for opened in shared_profile.pages:
            opened.close()


@pytest.fixture(scope="module")
def shared_tab(shared_profile):
    with shared_profile.new_page() as tab:
        tab.goto("/")
        yield tab


@pytest.fixture
def page(shared_tab, models):
    """A new poem in a tab that the module's tests share, as loading the page is most of a test."""
    with no_script_errors(shared_tab.context):
        shared_tab.evaluate(START_AFRESH)
        yield shared_tab
        shared_tab.unroute_all(behavior="ignoreErrors")


@pytest.fixture
def screen():
    return {}


@pytest.fixture
def private(browser, address, screen):
    """A blank tab in a profile of its own, for a test that sets the clock or the `screen`."""
    with new_profile(browser, address, **screen) as profile, no_script_errors(profile):
        yield profile.new_page()
