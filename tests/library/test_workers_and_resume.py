"""`la.scaling` on several workers, stopped by Ctrl-C, and resumed."""

import importlib
import os
import pickle
import signal
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import langevin_averaging as la

scaling = partial(la.scaling, progress=False)
LIMIT = {"m": la.stationary_limit}


def model(d, n, seed):
    problem, truth = la.tensor_pca(d, 1, n, seed)
    problem.size = n
    return problem, truth


def assert_same(one, other):
    for name in ("metrics", "thresholds", "exponents"):
        left, right = (
            getattr(s, name).drop(columns="seconds", errors="ignore") for s in (one, other)
        )
        pd.testing.assert_frame_equal(left, right, check_exact=True)


class Counted:
    """A method that lists its runs, and is interrupted after `most` of them."""

    def __init__(self, most=None):
        self.runs, self.most = [], most

    def __call__(self, problem, seed):
        if len(self.runs) == self.most:
            raise KeyboardInterrupt
        self.runs.append((problem.d, problem.size, seed))
        return la.stationary_limit(problem)


def interrupted(after, **arguments):
    method = Counted(after)
    with pytest.warns(UserWarning, match="interrupted.*resume=study"):
        return scaling(model, {"m": method}, **arguments), method.runs


@pytest.fixture(scope="module")
def whole():
    method = Counted()
    return scaling(model, {"m": method}, d=[6, 12], seeds=10), method.runs


def test_two_workers_give_the_numbers_and_the_warnings_of_one(tmp_path):
    class LocalWarning(UserWarning):
        pass

    scratch = np.zeros(200_000)  # a large array must arrive writable too

    def run(problem, seed):
        scratch[0] = 1
        (tmp_path / str(os.getpid())).touch()
        warnings.warn("take care", LocalWarning, stacklevel=1)
        return la.langevin(problem, eps=1, T=2, seed=seed, compiled=False)

    def study(workers):
        with pytest.warns(LocalWarning) as shown:
            found = scaling(
                lambda d, n, seed, share: model(d=d, n=n * share, seed=seed),
                {"run": run, "limit": lambda problem: la.stationary_limit(problem)},
                d=6,
                seeds=3,
                model_keys={"share": [0.1, 0.2]},
                workers=workers,
            )
        texts = [str(each.message) for each in shown if each.category is LocalWarning]
        assert sorted(text[-4:-1] for text in texts) == ["0.1", "0.2"]  # one for each setting
        return found

    on_two = study(2)
    assert {file.name for file in tmp_path.iterdir()} - {str(os.getpid())}
    assert_same(on_two, study(1))


SMALL = {"d": [6, 12], "seeds": 3, "n": lambda d: [1, 100]}


def test_workers_run_the_code_that_this_process_has_or_the_study_stops(tmp_path, monkeypatch):
    def write(shift):
        (tmp_path / "edited.py").write_text(
            "import langevin_averaging as la\n"
            f"def method(problem): return la.stationary_limit(problem) + {shift}\n"
        )

    def study(**more):
        return scaling(model, {"m": edited.method}, **SMALL, **more)

    write(0)
    monkeypatch.syspath_prepend(tmp_path)
    edited = importlib.import_module("edited")
    old = study(workers=2)
    write(0.01)
    with pytest.raises(ValueError, match="edit that was not reloaded"):
        study(workers=2)
    importlib.reload(edited)
    assert_same(study(workers=2), study())
    with pytest.raises(ValueError, match="resume: m at d = 6"):
        study(workers=2, resume=old)


def test_a_global_generator_is_refused_under_workers_and_leaves_no_runs():
    rng = np.random.default_rng(0)

    def unseeded(d, n, seed):
        return model(d, n, int(rng.integers(1000)))

    with pytest.raises(ValueError, match="global generator") as caught:
        scaling(unseeded, LIMIT, **SMALL, workers=2)
    assert not any(caught.value.study.runs.values())


@pytest.mark.parametrize(("workers", "is_killed"), [(1, False), (2, False), (2, True)])
def test_an_error_names_its_run_and_holds_a_study_that_resumes(workers, is_killed):
    class OwnError(Exception):
        def __init__(self, d, n):
            super().__init__(f"no data at {d} and {n}")

    def failing(d, n, seed):
        if (d, n, seed) != (12, 100, 2):
            return model(d, n, seed)
        if is_killed:
            os.kill(os.getpid(), signal.SIGKILL)
        raise OwnError(d, n)

    kind, text = (RuntimeError, "SIGKILL") if is_killed else (OwnError, "^no data at 12 and 100")
    with pytest.raises(kind, match=text) as caught:
        scaling(failing, LIMIT, **SMALL, workers=workers)
    assert caught.value.__notes__[0] == "In m at d = 12, n = 100 and seed 2"
    part = caught.value.study
    assert sum(map(len, part.runs.values())) >= 12 - workers  # the others were under way
    assert_same(scaling(model, LIMIT, **SMALL, resume=part), scaling(model, LIMIT, **SMALL))


def test_an_error_in_the_first_draw_of_a_search_names_its_run():
    with pytest.raises(ZeroDivisionError, match=r"In m at d = 6, n = \d+ and seed 0"):
        scaling(lambda d, n, seed: 1 / seed, LIMIT, d=6)


@pytest.mark.parametrize("share", [0, 0.05, 0.5, 0.99])
def test_an_interrupted_study_resumes_to_the_whole_and_repeats_only_its_check(whole, share):
    study, all_runs = whole
    part, before = interrupted(int(share * len(all_runs)), d=[6, 12], seeds=10)
    assert part.interrupted and "interrupted" in repr(part) and part.plot()
    method = Counted()
    resumed = scaling(model, {"m": method}, d=[6, 12], seeds=10, resume=part)
    assert_same(resumed, study)
    after = method.runs[1:] if before else method.runs
    assert sorted(before + after) == sorted(set(all_runs)) and not resumed.interrupted


def test_an_interrupted_study_has_the_seeds_that_ran_all_rungs():
    arguments = {"d": [6, 12], "seeds": 3, "n": lambda d: [1, 100]}
    rows = interrupted(9, **arguments)[0].metrics
    assert rows.groupby("d")["seed"].agg(list).to_dict() == {6: [0, 0, 1, 1, 2, 2], 12: [0, 0]}
    (text,) = interrupted(1, **arguments)[0].plot().findobj(lambda part: "before any" in str(part))
    assert text.get_visible()


def test_ctrl_c_during_the_check_loses_no_run(whole):
    assert interrupted(0, d=[6, 24], resume=whole[0])[0] is whole[0]


def test_an_interrupted_study_keeps_the_earlier_ladders_that_it_had_not_reached(whole):
    part = interrupted(3, d=[4, 6, 12], seeds=10, resume=whole[0])[0]
    assert_same(part, whole[0])


def test_resume_adds_seeds_dimensions_methods_and_keys_and_leaves_the_earlier_study_alone():
    def scaled(d, n, seed, cost):
        return model(d=d, n=n / cost, seed=seed)

    first, second = Counted(), Counted()
    small = scaling(scaled, {"m": first}, d=6, seeds=3, model_keys={"cost": [3]})
    stored = pickle.dumps(small)
    more = {"d": [6, 9], "seeds": 9, "model_keys": {"cost": [3, 3.7]}}
    resumed = scaling(scaled, {"new": la.stationary_limit, "m": second}, **more, resume=small)
    assert_same(resumed, scaling(scaled, {"new": la.stationary_limit} | LIMIT, **more))
    assert len(set(first.runs) & set(second.runs)) == 1 and pickle.dumps(small) == stored


def test_a_changed_method_or_model_is_refused(whole):
    def other_data(d, n, seed):
        return model(d=d, n=n, seed=seed + 1)

    with pytest.raises(ValueError, match=r"resume: m at d = 6.*overlap"):
        scaling(model, {"m": lambda p: la.stationary_limit(p) + 1e-4}, d=[6, 12], resume=whole[0])
    with pytest.raises(ValueError, match="resume: m at d = 12"):
        scaling(other_data, LIMIT, d=12, resume=whole[0])


def test_a_model_that_changed_at_one_value_of_a_key_is_refused():
    def changed_at(value, d, n, seed, kappa):
        return model(d, n, seed + (kappa == value))

    arguments = SMALL | {"model_keys": {"kappa": [0, 4]}}
    study = scaling(partial(changed_at, None), LIMIT, **arguments)
    for value in (0, 4):
        with pytest.raises(ValueError, match=f"resume: m, kappa={value} at") as caught:
            scaling(partial(changed_at, value), LIMIT, **arguments, resume=study)
        assert caught.value.study is study


@pytest.mark.filterwarnings("ignore:.*marked for flagged runs")
def test_the_check_passes_over_runs_that_failed():
    def method(shift, problem):
        return la.stationary_limit(problem) + shift if problem.size > 4 else np.zeros(problem.d)

    arguments = {"d": 6, "seeds": 2, "n": lambda d: [1, 2, 99]}
    study = scaling(model, {"m": partial(method, 0)}, **arguments)
    with pytest.raises(ValueError, match="n = 99"):
        scaling(model, {"m": partial(method, 0.1)}, **arguments, resume=study)


NOTEBOOK = """
import pickle, signal, sys, time
import langevin_averaging as la

# A test run in a shell's background would hand down an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)

class Slow:
    def __call__(self, problem):
        if problem.d == 12:
            print("waiting", flush=True)
            time.sleep(600)
        return la.stationary_limit(problem)

study = la.scaling(
    lambda d, n, seed: la.tensor_pca(d, 1, n, seed),
    {"m": Slow()}, d=[6, 9, 12], seeds=2, n=lambda d: [1, 100], workers=2,
)
with open(sys.argv[1], "wb") as file:
    pickle.dump(study, file)
"""


def test_a_real_ctrl_c_stops_the_workers_and_its_pickle_resumes_in_another_process(tmp_path):
    command = [sys.executable, "-c", NOTEBOOK, tmp_path / "study.pickle"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, start_new_session=True) as process:
        process.stdout.readline(), process.stdout.readline()  # both workers wait
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 0 and "resume=study" in errors and "Traceback" not in errors
    part = pickle.loads((tmp_path / "study.pickle").read_bytes())
    assert set(part.metrics["d"]) == {6, 9}
    arguments = {"d": [6, 9, 12], "seeds": 2, "n": lambda d: [1, 100]}
    assert_same(scaling(model, LIMIT, **arguments, resume=part), scaling(model, LIMIT, **arguments))


def test_the_workers_end_after_sigterm(tmp_path):
    command = [sys.executable, "-c", NOTEBOOK, tmp_path / "study.pickle"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline(), process.stdout.readline()  # both workers wait
        process.terminate()
        process.communicate(timeout=120)  # the pipe stays open for as long as a worker lives
    assert process.returncode == -signal.SIGTERM


def test_a_pickle_of_release_0_3_opens_and_plots_and_has_no_runs(whole):
    # A pickled frame is tied to its version of pandas, so this is put together as pickle does it.
    study = pickle.loads(b"clangevin_averaging.study\nStudy\n)\x81.")
    tables = Path(__file__).parents[1] / "stored/release_0_3/results/tables/ladder"
    for name in ("metrics", "thresholds", "exponents"):
        vars(study)[name] = pd.read_parquet(tables / f"{name}.parquet")
    assert "limit" in repr(study) and study.plot("overlap").axes[0].lines
    with pytest.warns(UserWarning, match="resume holds no runs"):
        assert_same(scaling(model, LIMIT, d=[6, 12], seeds=10, resume=study), whole[0])


@pytest.mark.parametrize("bad", [{"workers": 0}, {"workers": 1.5}, {"resume": "a.pickle"}], ids=str)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        scaling(model, LIMIT, d=6, **bad)
