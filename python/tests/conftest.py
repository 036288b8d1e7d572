"""Keeps the tests out of the user's cache of compiled modules."""

import pytest


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TUFF_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("TUFF_CACHE_SIZE", raising=False)
        patch.delenv("TUFF_TARGET", raising=False)
        yield
