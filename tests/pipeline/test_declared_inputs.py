"""Files that Python cannot hear being read are listed under `inputs`, or the config is refused."""

import shutil

import pandas as pd
import pytest
from workflow_tools import pending, preview, project, python, snakemake

TARGET = ("--", "results/tables/a/metrics.parquet")
CONFIG = """\
experiments:
  a:
    <<: {model: {function: "m:model"}, k: 1, d: 4, n: 999, seeds: [1, 2], methods: limit}
    inputs: ["signs/{d}_{seed}.parquet"]
"""
MODULE = """\
import pandas as pd
import langevin_averaging as la
def model(d, n, seed):
    problem, truth = la.tensor_pca(d, 1, n, seed)
    return problem, truth * pd.read_parquet(f"signs/{d}_{seed}.parquet")["sign"].item()
"""
SNAKEFILE = """\
from langevin_averaging.workflow import RULES
include: RULES
rule signs:
    input: "{seed}.txt"
    output: "signs/{d}_{seed}.parquet"
    run:
        import pandas as pd
        pd.DataFrame({"sign": [int(open(input[0]).read())]}).to_parquet(output[0])
"""
pytestmark = pytest.mark.xdist_group("declared_inputs")


def signs(study):
    snakemake(study, *TARGET, snakefile=study / "Snakefile")
    return pd.read_parquet(study / TARGET[1])["overlap"].round().tolist()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    study = project(tmp_path_factory.mktemp("declared"), CONFIG)
    for name, text in {"m.py": MODULE, "Snakefile": SNAKEFILE, "1.txt": "1", "2.txt": "1"}.items():
        (study / name).write_text(text)
    assert "2 of the inputs are missing, such as signs/4_1.parquet" in preview(study)
    assert signs(study) == [1, 1]
    return study


@pytest.fixture
def study(built, tmp_path):
    return shutil.copytree(built, tmp_path / "study")


def test_a_users_rule_remakes_an_input_and_its_seed_alone_runs_again(study):
    first = next(study.glob("results/runs/**/seed=1.npz"))
    made = first.stat().st_mtime_ns
    (study / "2.txt").write_text("-1")
    assert signs(study) == [1, -1] and first.stat().st_mtime_ns == made


def test_only_the_content_of_a_listed_file_counts(study):
    (study / "signs/4_1.parquet").touch()
    shutil.copy(study / "signs/4_1.parquet", study / "signs/4_3.parquet")
    assert pending(study, *TARGET) == {}
    pd.DataFrame({"sign": [-1]}).to_parquet(study / "signs/4_2.parquet")
    assert "your file signs/4_2.parquet has changed: 1 data, 1 direct" in preview(study)


def test_an_input_that_is_listed_later_counts_although_the_runs_were_deleted(study):
    for name in ("data", "runs"):
        shutil.rmtree(study / "results" / name)
    project(study, CONFIG.replace('"]', '", 1.txt]'))
    assert "1.txt is new among its inputs" in preview(study)


def test_a_missing_input_is_named_and_no_stale_result_is_used(study):
    (study / "signs/4_2.parquet").unlink()
    output = snakemake(study, *TARGET, succeeds=False)
    assert "experiments.a.inputs: there is no signs/4_2.parquet" in output


def test_a_mistake_beside_a_missing_input_is_named_at_once(tmp_path):
    config = CONFIG.replace('{function: "m:model"}', '[{function: "m:model"}, tensor_pca]')
    study = project(tmp_path, config.replace("limit", "sir"))
    (study / "m.py").write_text(MODULE)
    assert "methods.sir: applies to single_index only" in python(REFUSAL, study)


REFUSAL = """\
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.workflow.planning.plan import Plan
try:
    Plan.from_files(["config.yaml"])
except ConfigError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("line", "inputs", "refusal"),
    [
        ("pd.read_parquet(f'{NAME}.{FORMAT}')", "", "kit/far.py uses read_parquet"),
        ("import pyarrow.dataset as ds", "", "kit/far.py uses pyarrow"),
        ("from sqlite3 import connect", "", "kit/far.py uses sqlite3"),
        ("from os import listdir", "", "kit/far.py uses listdir"),
        ("Path().glob('*.npy')", "", "kit/far.py uses glob"),
        ("'h5py, read_parquet'; chain.walk(); np.load(name)", "", None),
        ("import h5py", "inputs: []", None),
        ("pass", "inputs: 'w_{k}.h5'", "only {d} and {seed} can be filled in"),
        ("pass", "inputs: .", ". holds all results"),
        ("pass", "inputs:", "or [] for none"),
    ],
)
def test_a_reader_that_cannot_be_heard_needs_inputs(tmp_path, line, inputs, refusal):
    grid = "{model: tensor_pca, k: 1, d: 4, n: 9, methods: {mine: {function: 'kit.near:f'}}}"
    study = project(tmp_path, f"experiments:\n  a:\n    <<: {grid}\n    {inputs}\n")
    (study / "kit").mkdir()
    (study / "kit/near.py").write_text("def f(problem):\n    from .far import read")
    (study / "kit/far.py").write_text(f"def read():\n    {line}")
    printed = python(REFUSAL, study)
    assert ("experiments.a.inputs: " in printed and refusal in printed) if refusal else not printed
