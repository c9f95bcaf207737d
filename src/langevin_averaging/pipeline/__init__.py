"""From cells to jobs: the plan, its costs and its preview, and what the rules ask."""

import sys
from typing import NoReturn

UPGRADE = "Run `langevin-averaging init --upgrade .`: configs and results stay."


def __getattr__(name: str) -> NoReturn:
    if name == "paths":  # the first thing that the Snakefile of 0.1.0 imports
        sys.exit(f"This folder has the Snakefile of langevin-averaging 0.1.0. {UPGRADE}")
    raise AttributeError(name)
