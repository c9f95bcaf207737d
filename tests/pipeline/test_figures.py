"""A figure shows the numbers in its tables, and can be read at a paper's width."""

import io
import shlex
import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from matplotlib.text import Text
from runner import build
from workflow_tools import ROOT, SMALL, pending, project

import langevin_averaging as la
from langevin_averaging.curves import naming
from langevin_averaging.plots import claims, findings, looks
from langevin_averaging.plots.kinds import KINDS, LADDER_VIEWS
from langevin_averaging.plots.render import render
from langevin_averaging.theory.equator import uniform_range

pytestmark = pytest.mark.xdist_group("workflow")
# The experiment that each kind is tried on. Three have test files of their own.
SOURCES = dict.fromkeys(
    [kind for kind in KINDS if kind not in ("index", "tuning", "heat")], "chains"
)
SOURCES |= dict.fromkeys(["scaling", "error", *LADDER_VIEWS], "ladder") | {"rates": "descent"}


def reader(folder, name):
    return lambda table: pd.read_parquet(folder / f"results/tables/{name}/{table}.parquet")


def draw(kind, read):
    return render(kind, read, 5.5, 8)


def named(**keys):
    return {"setting": naming.setting(keys), "method_keys": naming.to_column(keys)}


def saved(figure, **options):
    figure.savefig(picture := io.BytesIO(), **options)
    return picture.getvalue()


def has_line(axes, x, y):
    """Tell whether a visible line or set of markers has just these points, all of them in view."""
    points = np.column_stack(np.broadcast_arrays(x, y)).astype(float)
    assert len(points) and np.isfinite(points).all(), "the table has nothing to look for"
    low, high = np.sort([axes.get_xlim(), axes.get_ylim()]).T
    lines = [line.get_xydata() for line in axes.lines if line.get_visible()]
    found = any(line.shape == points.shape and np.allclose(line, points) for line in lines)
    return found and bool(np.all((low <= points) & (points <= high)))


def has_curve(axes, curve, x_factor=1):
    return has_line(axes, curve.index * x_factor, curve)


def medians(rows, estimator, x="step"):
    return rows[rows["estimator"] == estimator].groupby(x)["overlap"].median()


# Each of these yields, for each thing that its figure should show, whether the axes hold it.
def shown_in_grid(axes, read):
    rows = read("metrics")
    for estimator in ("average", "last"):
        curve = medians(rows, estimator, "d")
        yield has_curve(axes[0], curve) if len(curve) > 1 else has_line(axes[0], curve, 0)


def shown_in_trajectories(axes, read):
    rows = read("trajectories")
    yield has_curve(axes[0], medians(rows, "average"))
    yield has_curve(axes[0], medians(rows[rows["seed"] == 0], "last"))


def shown_in_parity(axes, read):
    rows = read("trajectories").eval("overlap = abs(overlap)")
    yield has_curve(axes[0], medians(rows, "first_order"))
    yield has_curve(axes[1], medians(rows, "second_order"))
    yield has_curve(axes[1], medians(rows[rows["seed"] == 0], "last"))


def shown_in_scaling(axes, read):
    thresholds = read("thresholds").set_index(["method", "d"])["n_star"]
    for method in ("limit", "amp", "warm_start"):
        yield has_curve(axes[0], thresholds[method])


def squares(read):
    rows = read("metrics").eval("square = overlap**2")
    return rows.groupby(["method", "d", "n"])["square"].mean()


def shown_in_overlap(axes, read, exponents=(0, 0, 0)):
    for panel, method, power in zip(axes, ("limit", "amp", "warm_start"), exponents, strict=True):
        yield from (has_curve(panel, squares(read)[method][d], d**-power) for d in (6.0, 12.0))


def shown_in_collapse(axes, read):
    return shown_in_overlap(axes, read, exponents=(2, 2, 1.5))


def shown_in_methods(axes, read):
    for method in ("limit", "amp", "warm_start"):
        yield has_curve(axes[0], squares(read)[method][12])


def shown_in_cost(axes, read):
    for estimator in ("average", "drift_average", "last"):
        yield has_curve(axes[0], medians(read("trajectories"), estimator, "gradients"))


def shown_in_map(axes, read):
    rows = read("trajectories").query("estimator == 'average'").eval("square = overlap**2")
    cells = axes[0].collections[0]
    for time, square in rows.query("step >= 16").groupby("time")["square"].mean().items():
        place = (0.8, 8 * time)  # ε = 0.1·d, and 8 chains
        (shade,) = cells.get_array()[[path.contains_point(place) for path in cells.get_paths()]]
        yield np.isclose(shade, square)


def shown_in_rates(axes, read):
    yield has_curve(axes[0], medians(read("metrics"), "average", "lr").fillna(0))  # 0 if diverged


def shown_in_error(axes, read):
    for method in ("limit", "amp", "warm_start"):
        for panel, d in zip(axes, (6, 12), strict=True):
            cosines = np.sqrt(squares(read)[method][d]).clip(lower=d**-0.5)  # of one seed
            yield has_curve(panel, np.tan(np.arccos(cosines)))


def shown_in_time(axes, read):
    rows = read("trajectories").query("estimator == 'average'").eval("square = overlap**2")
    curve = rows.groupby("time")["square"].mean()
    pair = curve[: (curve >= 0.5).idxmax()].tail(2)
    time = np.exp(np.interp(0.5, pair, np.log(pair.index)))
    yield has_line(axes[0], 8, [0.8**2 * time * 8])  # ε = 0.1·d, and 8 chains


@pytest.mark.parametrize(("kind", "dimensions"), [*((kind, 1) for kind in SOURCES), ("grid", 3)])
def test_a_figure_shows_the_numbers_in_its_tables(built, kind, dimensions):
    name, shown = SOURCES[kind], globals()[f"shown_in_{kind}"]

    def read(table):
        rows = reader(built, name)(table)
        if dimensions == 1:
            return rows
        # A grid over three or more d has a layout of its own.
        copies = (rows.assign(d=8 * i, overlap=rows["overlap"] / i) for i in (1, 2, 3))
        return pd.concat(copies, ignore_index=True)

    def read_blanks(table):
        if table == "thresholds":
            return read(table).assign(
                n_star=np.nan, censored=True, censored_because="never crosses"
            )
        return read(table).assign(overlap=np.nan, least_overlap=np.nan, status="diverged")

    found = list(shown(draw(kind, read).axes, read))
    assert found and all(found), found
    # Legends, bands and guide lines are there without any data, and must not satisfy the check.
    assert not any(shown(draw(kind, read_blanks).axes, read))


@pytest.mark.parametrize("kind", ["trajectories", "parity", "cost", "rates", "grid", "map", "time"])
def test_a_figure_survives_when_every_run_diverged(built, kind):
    def read(table):
        name = "chains" if kind in ("map", "time") else "descent"
        rows = pd.read_parquet(built / f"results/tables/{name}/{table}.parquet")
        return rows.assign(overlap=np.nan, status="diverged")

    assert saved(draw(kind, read)).startswith(b"\x89PNG")


@pytest.mark.parametrize("kind", SOURCES)
def test_text_is_legible_and_on_the_page_and_the_legend_is_clear_of_the_data(built, kind):
    figure = la.plot(built, SOURCES[kind], kind=kind)
    saved(figure)
    assert figure.get_figwidth() == pytest.approx(5.5)
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    assert min(text.get_fontsize() for text in texts) >= 7
    figure.draw_without_rendering()
    parts = [part.get_tightbbox() for part in (*figure.axes, *figure.legends) if part.get_visible()]
    assert not any(a.overlaps(b) for a, b in combinations(parts, 2))
    assert all(figure.bbox.padded(1).contains(*end) for part in parts for end in part.corners())
    names = " ".join(text.get_text() for legend in figure.legends for text in legend.texts)
    assert not any(word in names for word in ("ladder", "auto", "effort", "seeds"))


def test_a_method_at_a_fixed_n_is_drawn_beside_the_ladders(built):
    def read(table):
        rows = reader(built, "ladder")(table)
        point = rows[rows["d"] == 12].head(1).assign(method="homotopy", ladder=False)
        return pd.concat([point, rows], ignore_index=True)

    assert "homotopy" in [text.get_text() for text in draw("methods", read).legends[0].texts]


def test_every_setting_of_a_ladder_is_drawn(built):
    def read(table):
        rows = reader(built, "ladder")(table).query("method == 'amp'")
        return pd.concat([rows.assign(**named(restarts=str(i))) for i in (2, 3)], ignore_index=True)

    titles = [axes.get_title() for axes in draw("overlap", read).axes]
    assert [title.splitlines()[-1] for title in titles] == ["restarts = 2", "restarts = 3"]


def test_a_default_is_named_where_its_key_varies(built):
    def read(table):
        rows = reader(built, "ladder")(table).query("method == 'amp'")
        both = [rows.assign(**named(iterations="5")), rows.assign(**named())]
        return pd.concat(both, ignore_index=True)

    assert draw("overlap", read).axes[1].get_title().endswith("iterations = 100")


def test_the_prediction_is_drawn_in_both_of_its_figures(built):
    assert has_line(la.plot(built, "ladder").axes[0], [6, 12], [32 / 3, 140 / 3])
    thresholds = reader(built, "ladder")("thresholds")
    (axes,) = claims.draw("theorem1", thresholds).axes
    limit = thresholds.query("method == 'limit'")
    assert has_line(axes, limit["d"], limit["n_star"] / limit["d"] ** 2)
    assert axes.lines[0].get_ydata()[-1] == pytest.approx(1 / 3, rel=1e-4)


def test_where_picks_the_runs(built):
    assert len(la.plot(built, "ladder", kind="collapse", where="method != 'amp'").axes) == 2


def test_where_fits_a_ladder_again_on_the_runs_that_it_picks(built):
    thresholds = reader(built, "ladder")("thresholds").query("method == 'limit'")
    (axes,) = la.plot(built, "ladder", where="d == 6").axes
    assert has_line(axes, 6, thresholds["n_star"].head(1)) and list(axes.get_xticks()) == [6]
    (axes,) = la.plot(built, "ladder", where="n < 3").axes
    tops = reader(built, "ladder")("metrics").query("n < 3").groupby("d")["n"].max()
    assert has_curve(axes, tops)  # an arrow starts at the last rung


def test_thresholds_that_the_metrics_have_left_behind_are_not_loaded_or_drawn(copy):
    project(copy, SMALL.replace("d: [6, 12]", "d: [6]"))
    build(copy, "results/tables/ladder/metrics.parquet")
    with pytest.warns(UserWarning, match="ladder/(thresholds|exponents).parquet is stale"):
        results = la.load(copy)
    assert results.thresholds.empty and results.exponents.empty and len(results.metrics)
    assert list(la.plot(copy, "ladder").axes[0].get_xticks()) == [6]


def test_a_matplotlibrc_sets_the_font_and_not_the_width(copy):
    (copy / "matplotlibrc").write_text("savefig.bbox: tight\nfont.family: STIXGeneral\n")
    command = (copy / "results/logs/figures/chains.log").read_text().splitlines()[0]
    _, *words, _, task = shlex.split(command)
    subprocess.run([sys.executable, *words], input=task, text=True, cwd=copy, check=True)
    assert imread(copy / "figures/chains.png").shape[1] == 5.5 * 200
    assert b"STIXGeneral" in (copy / "figures/chains.pdf").read_bytes()


def test_all_rates_share_a_panel_and_each_keeps_its_colour_in_any_figure(built):
    def colours(kind, rates):
        def read(table):
            rows = reader(built, "descent")(table).query("lr < 1")
            each = [rows.assign(**named(lr=str(lr)), lr=lr) for lr in rates]
            return pd.concat(each, ignore_index=True)

        figure = draw(kind, read)
        assert len(figure.axes) == {"trajectories": 1, "parity": 2}[kind]
        return [line.get_color() for line in figure.legends[0].legend_handles[: len(rates)]]

    six = colours("trajectories", [0.0001, 0.001, 0.003, 0.01, 0.03, 0.1])
    assert len(set(six)) == 6 and colours("parity", [0.003, 0.1]) == [six[2], six[5]]


@pytest.mark.parametrize(("status", "ringed"), [("ok", False), ("left_equator", True)])
def test_a_curve_whose_runs_left_the_equator_has_hollow_markers(built, status, ringed):
    read = reader(built, "chains")
    (axes,) = draw("trajectories", lambda table: read(table).assign(status=status)).axes
    hollow = [line for line in axes.lines if line.get_markerfacecolor() == "white"]
    end = medians(read("trajectories"), "average").iloc[-1]
    assert any(end in line.get_ydata() for line in hollow) == ringed
    for kind in ("parity", "cost"):
        (legend,) = draw(kind, lambda table: read(table).assign(status=status)).legends
        assert any("left the equator" in text.get_text() for text in legend.texts) == ringed


@pytest.mark.parametrize(("status", "ringed"), [("ok", False), ("left_equator", True)])
def test_methods_rings_the_runs_that_left_the_equator(built, status, ringed):
    read = reader(built, "ladder")
    (axes,) = draw("methods", lambda table: read(table).assign(status=status)).axes
    rings = [line for line in axes.lines if line.get_markerfacecolor() == "none"]
    points = len(read("metrics").query("d == 12").drop_duplicates(["method", "n"]))
    assert sum(len(line.get_xdata()) for line in rings) == points * ringed


@pytest.mark.parametrize("kind", SOURCES)
def test_every_kind_of_figure_counts_the_runs_that_stuck_or_overspent(built, kind):
    def words(**columns):
        def read(table):
            rows = reader(built, SOURCES[kind])(table)
            return rows.dropna(subset="overlap").assign(**columns) if "status" in rows else rows

        return " ".join(
            " ".join(text.get_text() for text in draw(kind, read).findobj(Text)).split()
        )

    assert "stuck" in (marked := words(status="stuck", over_budget=True)) and "budget" in marked
    assert "stuck" not in (plain := words(status="ok")) and "budget" not in plain


def test_a_lone_rate_is_named(built):
    figure = la.plot(built, "descent", kind="trajectories", where="lr < 1")
    assert "η = " in figure.legends[0].texts[0].get_text()


def test_a_method_keeps_its_colour_and_marker(built):
    for kind in ("scaling", "methods", "error"):
        (legend,) = la.plot(built, "ladder", kind=kind, width=3.25).legends
        line = legend.legend_handles[[text.get_text()[:3] for text in legend.texts].index("AMP")]
        assert (line.get_color(), line.get_marker()) == looks.of_method("amp")


@pytest.mark.parametrize("d", [2, 8, 100])
def test_the_equators_band_holds_99_in_100_uniform_points(d):
    points = np.random.default_rng(0).standard_normal((50_000, d))
    inside = np.abs(points[:, 0]) < uniform_range(d) * np.linalg.norm(points, axis=1)
    assert inside.mean() == pytest.approx(0.99, abs=0.002)


def test_fonts_are_truetype(built):
    for pdf in (
        (built / "figures/ladder.pdf").read_bytes(),
        saved(la.plot(built, "chains"), format="pdf"),
    ):
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_importing_and_plotting_change_no_rcparams(built):
    script = f"""import matplotlib as mpl
mpl.use("agg")
before = dict(mpl.rcParams)
import langevin_averaging as la
la.plot({str(built)!r}, "ladder")
assert dict(mpl.rcParams) == before"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_new_page_or_kind_redraws_and_reruns_no_simulation(copy):
    config = SMALL.replace("  chains:\n", "  chains:\n    figure: cost\n")
    project(copy, config + "figures: {width: 3.25, font_size: 7, formats: [png, svg]}\n")
    assert set(pending(copy)) == {"tables", "figure", "ladder_figures", "combine", "summary"}
    build(copy, compare=True)
    picture = imread(io.BytesIO(saved(la.plot(copy, "chains", width=3.25, font_size=7))))
    assert np.array_equal(imread(copy / "figures/chains.png"), picture)
    assert picture.shape[1] == 650 and (copy / "figures/ladder/overlap.svg").exists()


def test_load_and_plot_need_the_tables_alone(built, tmp_path):
    shutil.copytree(built / "results/tables", tmp_path / "results/tables")
    results = la.load(tmp_path)
    assert len(results.metrics) == len(pd.read_parquet(built / "results/metrics.parquet"))
    assert set(results.exponents["experiment"]) == {"ladder"} and results.claims.empty
    assert saved(la.plot(tmp_path, "ladder")) == saved(la.plot(built, "ladder", kind="scaling"))


def test_the_first_releases_tables_load_and_plot():
    folder = ROOT / "tests/stored/format_1"
    assert set(la.load(folder).metrics["experiment"]) == {"ladder", "runs"}
    assert la.plot(folder, "ladder").axes[0].get_ylabel() == "samples n*, for overlap² = 0.5"
    assert la.plot(folder, "runs", kind="trajectories").axes[0].get_xlabel() == "step"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"experiment": "chain"}, "chains"),
        ({"kind": "scaling"}, "needs a ladder"),
        ({"where": "k == 9"}, "where picks no run"),
        ({"where": "kk == 3"}, "where=.* is no query"),
        ({"kind": "bars"}, "kind"),
        ({"width": 140}, "width must be from 2 to 50"),
        ({"folder": "nowhere"}, "has no results/tables"),
    ],
)
def test_plot_names_a_bad_argument(built, arguments, message):
    with pytest.raises(ValueError, match=message):
        la.plot(**{"folder": built, "experiment": "chains"} | arguments)


def test_exponents_are_also_csv_and_latex(built):
    table = reader(built, "ladder")("exponents")
    csv = pd.read_csv(built / "results/tables/ladder/exponents.csv")
    assert np.allclose(csv["exponent"], table["exponent"]) and list(csv) == list(table)
    assert set(table["caveat"]) == {"two points only"}
    tex = (built / "results/tables/ladder/exponents.tex").read_text()
    assert "warm start" in tex and f"& 6--12 & ${table['exponent'].iloc[-1]:.0f}$" in tex
    assert "$n^*$ &" in (built / "results/tables/ladder/thresholds.tex").read_text()


def test_the_report_counts_the_iterations_that_did_not_converge(built):
    read = reader(built, "ladder")

    def notes(count):
        metrics = read("metrics").assign(not_converged=False)
        metrics.loc[metrics.index[metrics["method"] == "limit"][:count], "not_converged"] = True
        return findings.of_experiment(metrics, read("exponents"))[0]

    assert "converge" not in notes(0) and notes(2).count("that did not converge: 2") == 1
