"""Fixtures: a temporary cache of compiled modules, places to run in, and helpers."""

import pytest

import tuff
from tuff import _native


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


@pytest.fixture
def compiled(monkeypatch):
    """Collects each source that reaches the compiler."""
    sources = []
    program = _native.Program

    def record(source, *rest):
        sources.append(source)
        return program(source, *rest)

    monkeypatch.setattr(_native, "Program", record)
    return sources


@pytest.fixture
def forget_graphs():
    """Has `torch.compile` start afresh."""
    pytest.importorskip("torch").compiler.reset()
