"""What is done once, before any test starts."""

import compileall
import gc

import pytest

pytest.register_assert_rewrite("runner")


def pytest_collection_finish():
    # The libraries' objects live to the end, and every full collection would walk through them.
    gc.freeze()
    gc.set_threshold(100_000)


def pytest_sessionstart(session):
    # Under PYTHONDONTWRITEBYTECODE, each new interpreter would otherwise compile the package.
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(session.config.rootpath / "src", quiet=2)
