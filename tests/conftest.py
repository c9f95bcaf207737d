"""What is done once, before any worker starts."""

import compileall

import pytest

pytest.register_assert_rewrite("runner")


def pytest_sessionstart(session):
    # Under PYTHONDONTWRITEBYTECODE, each new interpreter would otherwise compile the package.
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(session.config.rootpath / "src", quiet=2)
