"""A user's file gives the right numbers, or a short message with the remedy."""

import gzip

import numpy as np
import pandas as pd
import pytest

from langevin_averaging.own.data_file import read_table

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
    features, label = read_table(path, "mass", options)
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
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
    ],
)
def test_harmless_differences_change_nothing(tmp_path, text):
    check(written(tmp_path, text), {})


@pytest.mark.parametrize(
    "text, wrong, message, right",
    [
        ("Title\n\n" + CLEAN, {}, "{skiprows: 2}", {"skiprows": 2}),
        ("Title,,\n" + CLEAN, {}, "{skiprows: 1}", {"header": 1}),
        ("# by, me\n" + CLEAN, {}, "{skiprows: 1}", {"comment": "#"}),
        ("3,2\n" + ROWS, {}, "{skiprows: 1, names: [...]}", {"skiprows": 1, "names": NAMES}),
        ("3,2\n" + ROWS, {"names": NAMES}, "{skiprows: 1}", {"header": 0, "names": NAMES}),
        (ROWS, {}, "line 1 holds numbers", {"names": NAMES}),
        (ROWS, {"names": NAMES[1:]}, "2 names", {"names": NAMES}),
        (ROWS, {"names": [*NAMES, "z"]}, "4 names", {"names": NAMES}),
        (CLEAN, {"names": NAMES}, "{header: 0}", {"names": NAMES, "header": 0}),
        ("0,1,2\n" + ROWS, {"names": NAMES}, "{header: 0}", {"names": NAMES, "skiprows": 1}),
        ("a,a,mass\n" + ROWS, {}, "named 'a'", {"names": NAMES, "header": 0}),
        (GERMAN, {}, 'use `read: {decimal: ","}`', {"decimal": ","}),
        (CLEAN, {"decimal": ","}, '{decimal: "."}', {}),
        (INDEXED, {}, "{index_col: 0}", {"index_col": 0}),
        (INDEXED, {}, "column 1", {"header": 0, "names": NAMES, "usecols": [1, 2, 3]}),
        (WITH_TEXT, {}, "line 2, column 'who'", {"usecols": NAMES}),
        (CLEAN + "\n1,,3\n", {}, "line 6, column 'b' has no value", {"nrows": 3}),
        (CLEAN + "1,inf,3\n", {}, "line 5, column 'b' holds 'inf'", {"skipfooter": 1}),
        (CLEAN + "1,2,3,4\n", {"usecols": NAMES}, "{skiprows: [4]}", {"skiprows": [4]}),
        (CLEAN + "The end\n", {}, "line 5 has 1:", {"skipfooter": 1}),
        ("a,b,mass\ncm,s,kg\n" + ROWS, {}, "{skiprows: [1]}", {"skiprows": [1]}),
        (CLEAN.encode("utf-16"), {}, "encoding", {"encoding": "utf-16"}),
        (CLEAN, {"skiprow": 1}, "did you mean 'skiprows'", {}),
        (CLEAN, {"skiprows": "x"}, "skiprows", {"skiprows": None}),
        (CLEAN, {"usecols": ["a", "mas"]}, "did you mean 'mass'", {"usecols": [0, 1, 2]}),
        (CLEAN, {"encoding": "none"}, "encoding", {"sep": ","}),
    ],
)
def test_a_doubtful_file_is_refused_and_the_remedy_works(tmp_path, text, wrong, message, right):
    path = written(tmp_path, text)
    assert message in refusal(path, wrong)
    check(path, right)


def test_a_column_that_only_starts_empty_is_not_dropped(tmp_path):
    text = "a,,mass\n" + "1,,2\n" * 99 + "1,5,2\n"
    assert "line 101" in refusal(written(tmp_path, text), {})


def test_files_without_a_table(tmp_path):
    assert "did you mean 'mass'" in refusal(written(tmp_path, CLEAN), {}, label="Mas")
    for text in ("", "a,b,mass\n"):
        assert "no rows" in refusal(written(tmp_path, text), {})
    assert ".parquet" in refusal(tmp_path / "t.xlsx", {})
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
