"""Call a function in a fork of this process, which has the slow libraries loaded already.

A fork starts in milliseconds, and takes what it changes with it when it ends: an audit hook, a
user's modules, the working folder. It first forgets what earlier tests have left in this process.
"""

import gc
import io
import logging
import multiprocessing
import os
import pickle
import pkgutil
import signal
import sys
import tempfile
import warnings
from functools import cache
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.cli import get_argument_parser

import langevin_averaging as la
from langevin_averaging.workflow.store.provenance import provenance

_IMPORT_PATH = list(sys.path)  # before any test has read a config
_LIBRARIES = ["snakemake.workflow", "pyarrow.dataset", "pyarrow.parquet"]
_LIBRARIES += ["scipy.interpolate", "scipy.optimize", "scipy.sparse.linalg", "scipy.special"]
_TIMEOUT = 1500


class Ended(NamedTuple):
    status: int
    output: str
    value: Any


def call(function, cwd=None, environment=None, stdin="", import_anew=False):
    """Return a function's exit status, all that it printed, and what it returned.

    The package is imported anew if that is asked for, or if PYTHONPATH may name another copy.
    """
    _load_libraries()
    environment = environment or {}
    with tempfile.TemporaryFile("a+") as output, tempfile.TemporaryFile() as returned:

        def in_the_fork():
            gc.freeze()  # a collection would copy every page
            os.chdir(cwd or ".")
            os.environ.update(environment)
            _leave_pytest(output, stdin)
            _forget_users_code(environment.get("PYTHONPATH"))
            if import_anew or "PYTHONPATH" in environment:
                _forget_package()
            pickle.dump(function(), returned)
            returned.flush()

        process = multiprocessing.get_context("fork").Process(target=in_the_fork)
        process.start()
        process.join(_TIMEOUT)
        process.kill()
        process.join()
        output.seek(0)
        returned.seek(0)
        value = returned.read()
        return Ended(process.exitcode, output.read(), pickle.loads(value) if value else None)


@cache
def _load_libraries():
    """Do once what each fork would do again: imports, and the loading of kernels and fonts."""
    for module in pkgutil.walk_packages(la.__path__, f"{la.__name__}."):
        import_module(module.name)
    for name in _LIBRARIES:
        import_module(name)
    provenance()
    get_argument_parser()  # which imports Snakemake's plugins
    with warnings.catch_warnings(action="ignore"):
        rows, _ = la.single_index(4, 50, "t")
        la.sgd(rows, lr=0.1, steps=10)
        for problem in (rows, la.tensor_pca(4, 3, 50)[0]):
            la.langevin(problem, eps=1, T=1)
        figure = la.plot(Path(__file__).parents[1] / "stored/release_0_3", "ladder")
        for kind in ("png", "pdf"):
            figure.savefig(io.BytesIO(), format=kind)


def _leave_pytest(output, stdin):
    """Take back the streams, warnings and signals, as a new interpreter has them."""
    for descriptor in (1, 2):
        os.dup2(output.fileno(), descriptor)
    sys.stdin = io.StringIO(stdin)
    sys.stdout = sys.stderr = io.TextIOWrapper(io.FileIO(1, "w"), "utf-8", write_through=True)
    logging.root.handlers.clear()
    warnings.resetwarnings()
    for category in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
        warnings.simplefilter("ignore", category)
    warnings.showwarning = lambda *warning: print(warnings.formatwarning(*warning[:4]), end="")
    # A test run in a shell's background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def users_modules():
    names = [name for name in sys.modules if "." not in name and name != la.__name__]
    return set(filter(_is_users, names))


def _forget_users_code(first_on_path):
    sys.path[:] = [first_on_path, *_IMPORT_PATH] if first_on_path else _IMPORT_PATH
    invalidate_caches()
    users = users_modules()
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in users:
            del sys.modules[name]
        elif name.startswith(f"{la.__name__}.workflow.own"):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


def _is_users(name):
    """Tell whether a module came from a folder that a test has put on the import path."""
    spec = getattr(sys.modules[name], "__spec__", None)
    if not spec or not (spec.has_location or spec.submodule_search_locations):
        return False
    place = next(iter(spec.submodule_search_locations or [spec.origin]))
    is_installed = place.startswith((sys.prefix, sys.base_prefix))
    return not is_installed and os.path.dirname(place) not in _IMPORT_PATH


def _forget_package():
    for name in [name for name in sys.modules if name.partition(".")[0] == la.__name__]:
        del sys.modules[name]
