"""Fixtures: a temporary cache of compiled modules, and the places to run in."""

import pytest

import tuff


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TUFF_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("TUFF_CACHE_SIZE", raising=False)
        patch.delenv("TUFF_TARGET", raising=False)
        yield


@pytest.fixture(params=["reference", "native", "portable"])
def everywhere(request):
    """Runs a test on the reference interpreter, and on each target of the device."""
    name = "device" if request.param == "reference" else "target"
    with tuff.using(**{name: request.param}):
        yield
