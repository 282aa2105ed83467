import pytest

from support.browser import BROWSERS, is_installed, started


@pytest.fixture(scope="module", params=BROWSERS)
def running_browser(request, tmp_path_factory):
    if not is_installed(request.param):
        pytest.skip(f"no {BROWSERS[request.param]}")
    with started(request.param, tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture
def browser(running_browser):
    """Chromium and Firefox in turn. An error in a page's script fails the test."""
    running_browser.errors.clear()
    yield running_browser
    assert running_browser.errors == []
