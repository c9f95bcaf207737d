"""A user's file gives the right numbers, or a short message with the remedy."""

import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from langevin_averaging.measured.data_file import Roles, read_table
from langevin_averaging.workflow.config.model_entries import FileEntry

pytestmark = pytest.mark.filterwarnings("error")

ROWS = "1.5,2,0.30000000000000004\n-4.25,5,6\n7,8e-3,9.5\n"
CLEAN = "a,b,mass\n" + ROWS
TABLE = pd.DataFrame({"a": [1.5, -4.25, 7], "b": [2, 5, 8e-3], "mass": [0.1 + 0.2, 6, 9.5]})
NAMES = ["a", "b", "mass"]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
INDEXED = TABLE.to_csv()
WITH_TEXT = TABLE.assign(who=["x;y", 'two\n"lines"', "z"]).to_csv(index=False)


def written(folder, text):
    (folder / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / "t.csv"


def check(path, options, columns=("a", "b")):
    features, label, *_ = read_table(path, "mass", options)
    expected = TABLE[["a", "b"]].set_axis(list(columns), axis=1)
    pd.testing.assert_frame_equal(features, expected, rtol=1e-15, atol=0)
    pd.testing.assert_series_equal(label, TABLE["mass"], rtol=1e-15, atol=0)


def refusal(path, options, label="mass"):
    with pytest.raises(ValueError, match=path.name) as caught:
        read_table(path, label, options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", " ; ", "  ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",\n", "\n,,\n", "\n \n")),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\r\r"),
        "\ufeff" + CLEAN,
        "\ufeff\n,,\n" + CLEAN.strip(),
        "a,b,mass\n" + ROWS.replace("\n", ",\n"),
        CLEAN.replace("9.5", "9.5,,"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        *(title + CLEAN for title in ("Title\n\n", "Title,,\n", "# by, me\n", "Mass\n", "3,2\n")),
        INDEXED,
        TABLE.reset_index(names="Unnamed: 0").to_csv(index=False),
        TABLE.set_axis(list("xyz")).to_csv(sep=" ", index_label=False, quoting=2),  # as R writes
        TABLE.set_axis([1, 2, 5]).to_csv(sep="\t", index_label=False),
    ],
)
def test_harmless_differences_change_nothing(tmp_path, text):
    check(written(tmp_path, text), {})


@pytest.mark.parametrize(
    "text, wrong, message, right",
    [
        ("Title\n\n" + CLEAN, {"header": 0}, "a value but no name", {"skiprows": 2}),
        ("Title,,\n" + CLEAN, {"header": 0}, "a value but no name", {"header": 1}),
        ("3,2\n" + ROWS, {}, "{names: [...]}", {"skiprows": 1, "names": NAMES}),
        ("3,2\n" + ROWS, {"names": NAMES}, "row 1, column 'mass'", {"header": 0, "names": NAMES}),
        (ROWS, {}, "no line names the label", {"names": NAMES}),
        (ROWS, {"names": NAMES[1:]}, "a value but no name", {"names": NAMES}),
        (ROWS, {"names": [*NAMES, "z"]}, "'z' (the first of 3) has no value", {"names": NAMES}),
        (CLEAN, {"names": NAMES}, "row 1, column 'a' holds 'a'", {"names": NAMES, "header": 0}),
        (
            '# separator: ";"\n' + GERMAN,
            {"comment": "#"},
            "decimal",
            {"comment": "#", "decimal": ","},
        ),
        ("0,1,2\n" + ROWS, {"names": NAMES}, "{header: 0}", {"names": NAMES, "skiprows": 1}),
        ("a,a,mass\n" + ROWS, {}, "named 'a'", {"names": NAMES, "header": 0}),
        (GERMAN, {}, 'use `read: {decimal: ","}`', {"decimal": ","}),
        (CLEAN, {"decimal": ","}, '{decimal: "."}', {}),
        (INDEXED, {"index_col": 9}, "index_col", {"index_col": 0}),
        (INDEXED, {"usecols": "a"}, "usecols", {"header": 0, "names": NAMES, "usecols": [1, 2, 3]}),
        (WITH_TEXT, {}, "row 1, column 'who'", {"usecols": NAMES}),
        (WITH_TEXT.replace('"\n7', '\n"\n7'), {}, "column 'who'", {"usecols": NAMES}),
        (CLEAN + "\n1,,3\n", {}, "row 4, column 'b' has no value", {"nrows": 3}),
        (CLEAN + "1,inf,3\n", {}, "row 4, column 'b' holds 'inf'", {"skipfooter": 1}),
        (CLEAN + "1,2,3,4\n", {"usecols": NAMES}, "line 5, column 4", {"skiprows": [4]}),
        (CLEAN + "The end\n", {}, "row 4, column 'a' holds 'The end'", {"skipfooter": 1}),
        ("a,b,mass\ncm,s,kg\n" + ROWS, {}, "row 1, column 'a' holds 'cm'", {"skiprows": [1]}),
        (CLEAN.encode("utf-16"), {}, "encoding", {"encoding": "utf-16"}),
        (CLEAN, {"skiprow": 1}, "did you mean 'skiprows'", {}),
        (CLEAN, {"skiprows": "x"}, "skiprows", {"skiprows": None}),
        (CLEAN, {"usecols": ["a", "mas"]}, "not found: ['mas']", {"usecols": [0, 1, 2]}),
        (CLEAN, {"na_values": {"Mass": 0}}, "did you mean 'mass'", {"na_values": {"mass": 0}}),
        ("a,a,mass\n" + ROWS, {"header": 0}, "named 'a'", {"names": NAMES, "header": 0}),
        (CLEAN, {"encoding": "none"}, "encoding", {"sep": ","}),
    ],
)
def test_a_doubtful_file_is_refused_and_the_remedy_works(tmp_path, text, wrong, message, right):
    path = written(tmp_path, text)
    assert message in refusal(path, wrong)
    check(path, right)


def test_a_column_that_only_starts_empty_is_not_dropped(tmp_path):
    text = "a,,mass\n" + "1,,2\n" * 99 + "1,5,2\n"
    assert "row 100" in refusal(written(tmp_path, text), {})


def test_files_without_a_table(tmp_path):
    assert "did you mean 'mass'" in refusal(written(tmp_path, CLEAN), {}, label="Mas")
    for text in ("", "a,b,mass\n"):
        assert "no rows" in refusal(written(tmp_path, text), {})
    (tmp_path / "t.xlsx").write_bytes(b"PK\3\4\0\0")
    assert "save it as CSV" in refusal(tmp_path / "t.xlsx", {})
    for name in ("t.csv.gz", "t.parquet", "t.npz"):
        assert "No such file" in refusal(tmp_path / name, {})
        (tmp_path / name).write_text(CLEAN)
        refusal(tmp_path / name, {})


def test_gzip_and_parquet(tmp_path):
    (tmp_path / "t.TSV.gz").write_bytes(gzip.compress(CLEAN.replace(",", "\t").encode()))
    check(tmp_path / "t.TSV.gz", {})
    path = tmp_path / "t.parquet"
    TABLE.set_axis([7, 3, 5]).assign(when=pd.Timestamp(0)).to_parquet(path)
    assert "column 'when'" in refusal(path, {})
    check(path, {"columns": NAMES})


def test_npz(tmp_path):
    path = tmp_path / "t.npz"
    np.savez(path, X=TABLE[["a", "b"]], mass=TABLE["mass"], truth=[1, 0])
    check(path, {}, columns="01")
    np.savez(path, **TABLE, truth=[1, 0])
    assert "'truth' has shape (2,)" in refusal(path, {})
    check(path, {"columns": NAMES})
    np.savez(path, **TABLE, who=np.array([None, 1, 2]))
    assert "'who' must hold plain numbers" in refusal(path, {})
    assert "no option 'allow_pickle'" in refusal(path, {"allow_pickle": True})


def test_any_suffix_and_any_letter_case_of_the_label(tmp_path):
    (tmp_path / "t.data").write_text(CLEAN)
    assert list(read_table(tmp_path / "t.data", "MASS", {}).y) == pytest.approx(TABLE["mass"])


def test_a_parquet_file_without_pandas_metadata_has_no_index_among_its_features(tmp_path):
    table = pa.Table.from_pandas(TABLE.set_axis([7, 3, 5])).replace_schema_metadata()
    pq.write_table(table, tmp_path / "t.parquet")
    check(tmp_path / "t.parquet", {})


def test_usecols_takes_text_for_names_and_numbers_for_places(tmp_path):
    path = written(tmp_path, "1,2,3,4,y\n10,20,30,40,5\n11,21,31,41,6\n")
    assert read_table(path, "y", {"usecols": ["1", "2", "y"]}).X.iloc[0].to_dict() == {
        "1": 10,
        "2": 20,
    }
    assert list(read_table(path, "y", {"usecols": [1, 2, 4]}).X) == ["2", "3"]


def test_a_missing_value_of_one_column_is_missing_there_alone(tmp_path):
    path = written(tmp_path, "a,b,mass\n-999,1,2\n3,-999,4\n-999.0,5,6\n")
    options = {"na_values": {"a": [-999]}}
    assert "row 1, column 'a' (the first of 2) has no value" in refusal(path, options)
    table = read_table(path, "mass", options, Roles(missing="drop"))
    assert table.dropped == 2 and table.X.to_numpy().tolist() == [[3, -999]]


def test_thousands_is_suggested_only_where_every_number_fits_it(tmp_path):
    message = refusal(written(tmp_path, "a;mass\n1,234;1,5\n2,345;2,5\n"), {})
    assert 'decimal: ","' in message and "thousands" not in message
    message = refusal(written(tmp_path, "a;mass\n1,234;15\n2,345;25\n"), {})
    assert 'decimal: ","' in message and 'thousands: ","' in message


def test_columns_are_ignored_encoded_and_grouped(tmp_path):
    text = "id,site,who,a,note,mass\n1,01,p,5,,1\n2,1,q,,x,2\n"
    text += "3,None,p,7,y,3\n4,1,r,8,z,4\n5,,r,9,z,5\n"
    roles = Roles(["ID", "note"], ["site"], "drop", "who")
    X, y, groups, dropped = read_table(written(tmp_path, text), "mass", {}, roles)
    assert X.to_dict("list") == {"site=1": [0, 0, 1], "site=None": [0, 1, 0], "a": [5, 7, 8]}
    assert (list(y), list(groups), dropped) == ([1, 3, 4], [0, 0, 1], 2)


def test_a_code_for_a_missing_level_matches_as_pandas_writes_it(tmp_path):
    path = written(tmp_path, "s,mass\n1.0,1\n-999.0,2\n2.0,3\n")
    assert read_table(path, "mass", {"na_values": [-999]}, Roles((), ["s"], "drop")).dropped == 1


def test_stray_quotes_swallow_no_rows(tmp_path):
    path = written(tmp_path, 'a,mass,note\n1,2,"big\n3,4,x\n5,6,big"\n7,8,y\n')
    assert "holds whole rows" in refusal(path, {"usecols": ["a", "mass"]})


GRID = "a,b,c,mass\n4,3,2,1\n\n5,6,7,8\n,,,\n9,10,11,12\n13,14,15,16\n\n28,32,36,40\n"
WRAPPED = '"arm\nlength",b,mass\ncm,s,kg\n1,2,3\n4,5,6\n'


@pytest.mark.parametrize(
    "text, options",
    [
        (GRID, {"skipfooter": 2}),
        (GRID, {"skipfooter": 3, "skiprows": [1]}),
        (GRID.replace("\n\n", "\n,,,\n"), {"skipfooter": 2}),
        (GRID + "# the end\n", {"skipfooter": 2, "comment": "#"}),
        (GRID, {"nrows": 3}),
        (WRAPPED, {"skiprows": [1]}),
        ('"Two\nlines"\n' + WRAPPED, {"skiprows": [0, 2], "header": 0}),
        ("a b c mass\n1  3 4\n5 6 7 8\n", {"sep": " ", "usecols": ["a", "c", "mass"]}),
        ("Title,,,\n\n,,,\n" + GRID, {"header": 2}),
        (GRID, {"header": 0, "names": ["p", "q", "mass"], "usecols": [3, 0, 1]}),
        (GRID, {"skiprows": 1, "names": ["mass", "p", "q"], "usecols": [3, 2, 0], "index_col": 1}),
        (GRID, {"usecols": [3, 1, 2], "index_col": 0}),
        (GRID, {"usecols": ["mass", "c", "a"], "index_col": "c"}),
        (GRID, {"index_col": [0, -2]}),
        (GRID, {"usecols": ["a", "mass"], "na_values": {"b": [2]}}),
    ],
)
def test_the_options_pick_the_rows_and_columns_that_pandas_picks(tmp_path, text, options):
    engine = "python" if "skipfooter" in options else "c"
    expected = pd.read_csv(io.StringIO(text), engine=engine, **options).dropna(how="all")
    X, y, *_ = read_table(written(tmp_path, text), "mass", options)
    assert X.assign(mass=y).to_dict("list") == expected.to_dict("list")


def test_a_point_beside_decimal_commas_is_refused_above_a_footer_too(tmp_path):
    path = written(tmp_path, "a;mass\n1.234;1,5\n12,5;2\nEnd\n")
    assert "'1.234'" in refusal(path, {"decimal": ",", "skipfooter": 1})


def test_the_recipes_of_the_manual_hold_beside_wrapped_cells(tmp_path):
    text = ',"a\n",b,mass\n,cm,s,kg\n' + INDEXED.partition("\n")[2] + '"Sum of\nall",1,2,3\n'
    check(written(tmp_path, text), {"skiprows": [1], "skipfooter": 1})


def test_an_empty_field_between_single_spaces_shifts_no_column(tmp_path):
    path = written(tmp_path, "a b mass note\n1  3 4\n5 6 7 8\n")
    assert "row 1, column 'b' has no value" in refusal(path, {"sep": " "})


@pytest.mark.parametrize("word", ["", "NA", "N/A", "NaN", "#N/A", "null"])
@pytest.mark.parametrize("options", [{}, {"na_values": {"b": [0]}}])
def test_the_usual_words_for_no_number_need_no_option(tmp_path, word, options):
    path = written(tmp_path, CLEAN + f"{word},1,1\n")
    X, _, _, dropped = read_table(path, "mass", options, Roles(missing="drop"))
    assert (list(X["a"]), dropped) == (list(TABLE["a"]), 1)


def samples(mean=50):
    rows = np.random.default_rng(0).normal(mean, 1, (200, 3))
    return pd.DataFrame(rows, columns=NAMES).rename(index="s{}".format)


@pytest.mark.parametrize("mean", [0, 50])
@pytest.mark.parametrize("decimals", [3, 20])
@pytest.mark.parametrize(
    "last", [["sum"], ["mean"], ["mean", "std"], {"a": ["sum"], "b": ["mean"], "mass": ["mean"]}]
)
def test_last_rows_of_sums_or_means_are_refused_without_a_name(tmp_path, mean, decimals, last):
    rows = samples(mean)
    ends = rows.agg(last) if isinstance(last, list) else rows.agg(last).bfill()[:1]
    path = written(tmp_path, pd.concat([rows, ends]).round(decimals).to_csv(index=False))
    assert "row 201 holds the totals" in refusal(path, {})
    kept = read_table(path, "mass", {"skipfooter": len(ends)}).y
    np.testing.assert_allclose(kept, rows["mass"].round(decimals))


@pytest.mark.parametrize("name", ["Total", "TOTAL:", "Grand Total", "Mean (n = 200)", "Subtotal"])
def test_a_last_row_that_says_so_is_refused_whatever_its_numbers(tmp_path, name):
    rows = samples().rename(index={"s199": name})
    rows.to_parquet(tmp_path / "t.parquet")
    assert "row 200 holds the totals" in refusal(tmp_path / "t.parquet", {})
    assert "row 200 holds the totals" in refusal(written(tmp_path, rows.to_csv()), {})
    path = written(tmp_path, rows.to_csv(index_label="id"))
    assert "row 200 holds the totals" in refusal(path, {"index_col": "id"})
    with pytest.raises(ValueError, match="row 200 holds the totals"):
        read_table(path, "mass", {}, Roles(ignore=["id"]))


def test_a_level_named_average_is_no_total(tmp_path):
    path = written(tmp_path, samples().assign(grade=["poor", "average"] * 100).to_csv())
    assert read_table(path, "mass", {}, Roles(categorical=["grade"])).X["grade=poor"].sum() == 100


@pytest.mark.parametrize("steps", [8, 12, 30])
@pytest.mark.parametrize("order", [1, -1])
def test_a_dilution_series_holds_no_totals(tmp_path, steps, order):
    dose = 100 / 2.0 ** np.arange(steps)[::order]
    table = pd.DataFrame({"a": dose, "b": 3 * dose, "mass": 0.7 * dose})
    assert len(read_table(written(tmp_path, table.to_csv()), "mass", {}).y) == steps


def test_the_centre_of_a_design_is_no_row_of_means(tmp_path):
    text = "a,b,mass\n10,1,3.1\n10,3,5.2\n20,1,4.4\n20,3,7.3\n15,2,5.1\n"
    assert len(read_table(written(tmp_path, text), "mass", {}).y) == 5


@pytest.mark.parametrize("rows, columns", [(9, 3), (30, 4), (300, 40)])
def test_no_sample_is_taken_for_totals(tmp_path, rows, columns):
    rng, shape = np.random.default_rng(0), (rows, columns)
    for values in (
        rng.normal(size=shape),
        rng.lognormal(0, 2, (rows, 1)) * rng.lognormal(0, 0.3, shape),
        rng.choice([-1, 1], shape),
        rng.poisson(2 / rows, shape),
        np.eye(*shape),
    ):
        np.savez(tmp_path / "t.npz", X=values[:, 1:], mass=values[:, 0])
        assert len(read_table(tmp_path / "t.npz", "mass", {}).y) == rows


@pytest.mark.parametrize("key", [{"categorical": ["gas"]}, {"groups": "gas"}])
def test_levels_that_differ_in_case_are_a_question(tmp_path, key):
    path = written(tmp_path, "gas,a,mass\nCO,1,1\nCo,2,2\nCO ,3,3\nN,4,4\n")
    with pytest.raises(ValueError, match=r"'gas' has 'CO' and 'Co'.*`level_case: keep`"):
        read_table(path, "mass", {}, Roles(**key))
    for answer, levels in (("keep", [0, 1, 0, 2]), ("ignore", [0, 0, 0, 1])):
        entry = FileEntry(file=path.name, label="mass", level_case=answer, **key)
        X, _, groups, _ = read_table(path, "mass", {}, Roles(**entry.roles()))
        found = (
            X.groupby(list(X.filter(like="gas")), sort=False).ngroup() if groups is None else groups
        )
        assert list(found) == levels


def test_a_name_that_fits_two_columns_is_refused(tmp_path):
    path = written(tmp_path, "CO,Co,a\n1,2,3\n")
    assert "could be 'CO' or 'Co'" in refusal(path, {}, label="co")
    assert list(read_table(path, "Co", {}).y) == [2]


def test_levels_that_differ_in_spacing_or_in_an_ignored_case_are_one(tmp_path):
    towns = ["köln", "Köln", "Köln ", "Ko\u0308ln", "Bad Ems", "Bad  Ems", "bad ems\u00a0", "Aue"]
    path = written(tmp_path, "town,mass\n" + "".join(f"{town},1\n" for town in towns))
    roles = Roles(categorical=["town"], groups="town", level_case="ignore")
    X, _, groups, _ = read_table(path, "mass", {}, roles)
    assert X.sum().to_dict() == {"town=Bad Ems": 3, "town=Köln": 4}
    assert list(groups) == [0, 0, 0, 0, 1, 1, 1, 2]


def test_long_ids_beside_a_missing_one_stay_apart_in_parquet(tmp_path):
    ids = [2**60 + i for i in range(50)] + [None]
    pq.write_table(pa.table({"id": ids, "a": ids[::-1], "mass": [1] * 51}), tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", "mass", {}, Roles(missing="drop", groups="id"))
    assert (len(set(table.groups)), table.dropped) == (49, 2)
