"""A config as people type it gives what a clean one gives, or one short message."""

import json
import tracemalloc
from pathlib import PurePosixPath

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from workflow_tools import ROOT, cached_files

from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.workflow.config import grid
from langevin_averaging.workflow.config.schema import WithModelKeys, validate
from langevin_averaging.workflow.planning.jobs import Jobs
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.store import paths
from langevin_averaging.workflow.store.cells import Call

CLEAN = """\
experiments:
  mine:
    model: single_index
    link: hermite
    k: [3]
    d: [10, 24]
    n: 10 * d^2
    seeds: 2
    methods:
      langevin: {eps: [0.001, 0.1 * d], T: [10], chains: 1000}
      sgd: {lr: 0.1, steps: 1000000}
"""


@pytest.fixture
def plan(tmp_path):
    def make(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
        return Plan.from_files([tmp_path / "config.yaml"])

    return make


def meaning(plan):
    return plan.curves, cached_files(plan)


def edited(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.001", "1e-3"),
        ("0.001", ".001"),
        ("1000000", "1e6"),
        ("1000000", "10^6"),
        ("1000000", "1.0E+6"),
        ("chains: 1000", "chains: 1_000"),
        ("T: [10]", "T: 10.0"),
        ("T: [10]", "T: [10, 10.0, '1e1']"),
        ("k: [3]", "k: 3"),
        ("k: [3]", "K: '3'"),
        ("[10, 24]", "[010, 24.0, 24]"),
        ("d^2", "d**2"),
        ("10 * d^2", "10d²"),
        ("10 * d^2", "10.0 × D ^ 2"),
        ("0.1 * d", "0.10*d"),
        ("{eps:", "{ε:"),
        ("{eps:", "{Epsilon:"),
        ("T:", "t:"),
        ("langevin:", "Langevin:"),
        ("single_index", "Single-Index"),
        ("hermite", "HERMITE"),
        ("    link: hermite\n", ""),
        ("seeds: 2", "seeds: [1, 0, 1]"),
        ("seeds: 2", "seeds: '2'"),
        ("seeds: 2", "seeds: {From: 0, to: '1'}"),
        ("seeds: 2", "seeds: 2\n    caption:"),
        ("seeds: 2", "seeds: 2\n    noise: 1.0"),
        ("lr: 0.1", "lr: 0.1, batch_size: 1"),
        ("lr: 0.1", "<<: {lr: 0.1}"),
        ("\n", "\r\n"),
        ("experiments", "\ufeffExperiments"),
    ],
)
def test_another_spelling_means_the_same(plan, old, new):
    assert meaning(plan(edited(old, new))) == meaning(plan(CLEAN))


def test_json_means_the_same(plan):
    as_json = json.dumps(yaml.safe_load(CLEAN), indent="\t")
    assert meaning(plan(as_json)) == meaning(plan(CLEAN))


def test_an_encoding_that_snakemake_cannot_read_is_refused_by_the_preview_too(plan):
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        plan(CLEAN, "utf-16")


def test_near_numbers_are_two_cache_entries_and_formulas_are_rounded(plan):
    files = cached_files(plan(edited("[0.001, 0.1 * d]", "[0.1, 0.1000001, 0.1 * d]")))
    folders = {part for file in files if "d=24" in file for part in file.split("/")}
    assert {part for part in folders if part.startswith("eps=")} == {
        "eps=0.1",
        "eps=0.1000001",
        "eps=2.4",
    }


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("seeds:", "seed:", ["mine.seed", "unknown key", "'seeds'"]),
        ("chains:", "chain:", ["methods.langevin.chain", "'chains'"]),
        ("experiments", "experiment", ["experiment", "'experiments'"]),
        ("langevin:", "langevine:", ["methods.langevine", "'langevin'"]),
        ("hermite", "hermit", ["mine.link", "'hermite'"]),
        ("single_index", "single_indx", ["mine.model", "'single_index'"]),
        ("seeds: 2", "seeds: 2\n    seeds: 3", ["mine.seeds", "repeated"]),
        ("T: [10]", "T: 10, epsilon: 1", ["langevin.epsilon", "repeated"]),
        ("[10, 24]", "[]", ["mine.d", "empty"]),
        ("[10, 24]", "", ["mine.d", "missing"]),
        ("[10, 24]", "16.5", ["mine.d", "whole"]),
        ("[10, 24]", "k/2 + 9", ["mine.d", "10.5", "whole"]),
        ("[10, 24]", "1", ["mine.d", "at least 2"]),
        ("10 * d^2", "2,5 * d", ["mine.n", "comma"]),
        ("lr: 0.1", "lr: 0,1", ["sgd.lr", "comma"]),
        ("lr: 0.1", "lr: max(d, 3)", ["sgd.lr", "quotes"]),
        ("lr: 0.1", "lr: .nan", ["sgd.lr"]),
        ("lr: 0.1", "lr: true", ["sgd.lr"]),
        ("lr: 0.1, ", "", ["sgd.lr", "required"]),
        ("T: [10]", "T: 0", ["langevin.T", "positive"]),
        ("T: [10]", "T: 10 - d", ["langevin.T", "d = 10", "positive"]),
        ("10 * d^2", "{from: d^2, to: d}", ["mine.n", "not below"]),
        ("10 * d^2", "{form: d, to: d^2}", ["mine.n.form", "'from'"]),
        ("10 * d^2", "9^9^9^9", ["mine.n", "positive"]),
        ("10 * d^2", "__import__('os').system('true')", ["mine.n", "no meaning"]),
        ("hermite", "relu", ["mine.k", "fixes k = 1"]),
        ("hermite", "sign(t)", ["mine.link", "jumps"]),
        ("    k: [3]\n", "", ["mine.k", "required"]),
        ("single_index", "tensor_pca", ["mine.link", "takes no link"]),
        ("sgd: {lr: 0.1, steps: 1000000}", "amp:", ["methods.amp", "tensor_pca only"]),
        ("lr: 0.1", "lr: 0.1, k: 5", ["methods.sgd.k", "none"]),
        ("seeds: 2", "figure: scaling", ["mine.figure", "ladder"]),
        ("seeds: 2", "seeds: 1e6", ["mine", "1,000,000 seeds", "limits.jobs"]),
        ("10 * d^2", "1e12", ["mine", "n = 1e+12", "limits.memory_gb"]),
        ("1000000", "1e18", ["mine", "steps", "limits.hours"]),
        ("10 * d^2", "1e19", ["mine.n", "too large"]),
        ("10 * d^2", "{from: d, to: d^19}", ["mine.n", "d = 10", "too large"]),
        ("[10, 24]", "1e300", ["mine.d", "too large"]),
        ("seeds: 2", "seeds: {from: 7, to: 3}", ["mine.seeds.to", "at least"]),
        ("seeds: 2", "seeds: {from: 7, to: 1e9}", ["mine.seeds.to", "at most"]),
        ("seeds: 2", "seeds: {from: 7, count: 3}", ["mine.seeds.count", "unknown key"]),
        ("seeds: 2", "noise: 1e39", ["mine.noise", "too large"]),
        ("1000000", "1e30", ["sgd.steps", "too large"]),
        ("lr: 0.1", "lr: 1e39", ["sgd.lr", "too large"]),
        ("0.001", "1e-300", ["langevin.eps", "too small"]),
        ("T: [10]", "tolerance: 1e-20", ["tolerance = 1e-20", "limits.hours"]),
        (
            "sgd: {",
            "limit:\n      averaged_gradient: {steps: 1e15}\n      sgd: {",
            ["steps = 1e+15"],
        ),
        ("experiments", "claims: {effort: 1e20}\nexperiments", ["claims.effort", "limits.hours"]),
        ("seeds: 2", "caption: {a: b}", ["mine.caption", "quotes"]),
        ("model: ", "model:\xa0", ["line", "no-break space"]),
        ("mine", "../mine", ["../mine", "letters"]),
        ("mine", "a b; touch x", ["touch", "letters"]),
        ("sgd: {", "own: {function: 'absent:f', ", ["methods.own.function", "cannot import"]),
        ("sgd: {", "own: {function: 'json:loads', s: 1, ", ["methods.own.function", "called"]),
        ("experiments:", "claims: {studies: theorem1}\nexperiments:", ["claims.studies", "ladder"]),
        ("seeds: 2", "store_data: ture", ["mine.store_data", "boolean"]),
        ("k: [3]", "k: [3", ["config.yaml", "line"]),
    ],
)
def test_a_mistake_gets_one_line_with_the_key_and_the_cause(plan, old, new, words):
    with pytest.raises(ConfigError) as caught:
        plan(edited(old, new))
    message = str(caught.value)
    assert all(word in message for word in words), message
    assert "\n" not in message and len(message) < 400


def test_a_job_that_cannot_fit_is_refused_until_the_limit_is_raised(plan):
    text = "experiments: {big: {model: tensor_pca, k: 6, d: 1000, n: d^3, methods: limit}}\n"
    with pytest.raises(ConfigError, match=r"k = 6, d = 1000.*memory"):
        plan(text)
    assert plan(text + "limits: {memory_gb: 1e12, hours: 1e12}").cells["big"]


def test_aliases_of_many_seeds_are_refused_in_little_memory(plan):
    text = "experiments:\n  e: &e {model: tensor_pca, k: 3, d: 4, n: 9, seeds: 1e6, methods: amp}\n"
    tracemalloc.start()
    try:
        with pytest.raises(ConfigError, match=r"301,000,000 in all, and limits\.jobs"):
            plan(text + "".join(f"  e{i}: *e\n" for i in range(300)))
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("caption", "text"), [(None, ""), (2026, "2026"), ("1.50", "1.50")])
def test_a_caption_may_be_empty_or_a_number(caption, text):
    content = yaml.safe_load(CLEAN)
    content["experiments"]["mine"]["caption"] = caption
    assert validate(content).experiments["mine"].caption == text


def test_a_map_needs_a_drift(plan):
    with pytest.raises(ConfigError, match=r"mine\.figure: .*eps above 0"):
        plan(edited("[0.001, 0.1 * d]", "0") + "    figure: map\n")


def test_a_ladder_has_both_ends_and_cheap_methods_share_its_job(plan):
    experiment = "{model: tensor_pca, k: 3, d: 10, n: {from: d, to: d^3, points: 5}, methods: %s}"
    made = plan("experiments: {mine: " + experiment % "[limit, langevin, amp]" + "}")
    assert made.cells["mine"][0].model.sizes == [10, 32, 100, 316, 1000]
    jobs = [[call.method for call in cell.calls] for cell in made.cells["mine"]]
    assert jobs == [["amp", "limit"], ["langevin"]]


SHIPPED_CONFIGS = [
    ROOT / "config.yaml",
    *ROOT.glob("configs/*.yaml"),
    *ROOT.glob("examples/*.yaml"),
]
SHIPPED_CONFIGS.remove(ROOT / "examples/own_data.yaml")  # test_examples.py first makes its file
SHIPPED_CONFIGS.sort()


@pytest.mark.parametrize("file", SHIPPED_CONFIGS, ids=lambda file: file.name)
def test_the_table_job_sees_the_grid_that_the_workflow_ran(file):
    made = Plan.from_files([ROOT / "config.yaml"] * (file.stem == "more_seeds") + [file])
    for name, curves in made.curves.items():
        sent = json.loads(Jobs(made).tables(name).to_json())["parameters"]["experiment"]
        assert grid.expand(WithModelKeys.model_validate(sent), made.config.limits) == curves


@settings(derandomize=True, max_examples=300)
@given(st.text(max_size=400), st.text(max_size=400))
def test_no_text_escapes_a_folder_overflows_a_name_or_collides(first, second):
    parts = [paths.run_part([Call("own", (("a", text),), "m:f")]) for text in (first, second)]
    assert (parts[0] == parts[1]) == (first == second)
    for part in (*parts, paths.slug(first)):
        assert ".." not in PurePosixPath(part).parts and not part.startswith("/")
        assert len(part.encode()) <= 100 and not set(part) & set(" $`;'\"{}*\n\0,")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(["model", "link", "k", "d", "n", "noise", "seeds", "methods", "figure"]),
    st.recursive(
        st.none() | st.text("dkt0123.,-e^*() ", max_size=5) | st.sampled_from(["limit", "sgd"]),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(st.sampled_from(["from", "to", "limit", "langevin", "eps"]), inner)
        ),
        max_leaves=4,
    ),
)
def test_any_value_is_accepted_or_refused_with_its_key(key, value):
    experiment = {"model": "single_index", "k": 2, "d": 8, "n": 99, "methods": "limit", key: value}
    try:
        assert Plan(validate({"experiments": {"mine": experiment}})).cells["mine"]
    except ConfigError as error:
        assert str(error).startswith("experiments.mine")
