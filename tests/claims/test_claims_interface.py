"""What the workflow relies on: flat rows that survive Parquet, distinct verdicts, and figures."""

import importlib
import io
import subprocess
import sys

import pandas as pd
import pytest

from langevin_averaging.claims import STUDIES, coupling
from langevin_averaging.plots.claims import draw


@pytest.mark.parametrize("name", STUDIES)
def test_study_from_rows_to_verdicts_and_figure(name, tmp_path):
    study = importlib.import_module(f"langevin_averaging.claims.{name}")
    rows = study.measure(0, 0.02)
    assert len({tuple(row) for row in rows}) == 1
    assert {type(x) for row in rows for x in row.values()} <= {str, float, int, bool, type(None)}

    pd.DataFrame(rows).to_parquet(tmp_path / "rows.parquet")
    stored = pd.read_parquet(tmp_path / "rows.parquet")
    verdicts = study.judge(rows)
    assert repr(study.judge(stored.to_dict("records"))) == repr(verdicts)
    assert len({(verdict.claim, verdict.setting) for verdict in verdicts}) == len(verdicts) > 0

    figure = draw(name, stored)
    figure.savefig(io.BytesIO(), dpi=30)
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in figure.axes)


def test_rows_follow_from_the_seed():
    assert coupling.measure(1, 0.02) == coupling.measure(1, 0.02) != coupling.measure(2, 0.02)


def test_studies_import_neither_pandas_nor_matplotlib():
    code = (
        f"import sys; from langevin_averaging.claims import {', '.join(STUDIES)};"
        "assert not {'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
