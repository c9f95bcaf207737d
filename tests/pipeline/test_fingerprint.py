"""Which edits change the hash of a job's code."""

import ast
import sys

import pytest

from langevin_averaging.store import syntax
from langevin_averaging.store.fingerprint import PACKAGE, fingerprint, reached

SOURCE = """\
import os, sys
LIMIT = 1
class Box:
    size: int = 0
    def grow(self, by=None):
        return f"{self.size + by:>3}" if by else False
"""


def texts(source):
    return [piece.text for piece in syntax.pieces(source.encode())]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import os, sys", '"""A docstring."""\nimport sys\nimport os'),
        ("LIMIT = 1", "LIMIT = (\n    1  # a comment\n)\n'about it'"),
        ("None):\n", 'None,):\n        """Grow."""\n'),
        ("Box:\n", 'Box():\n    """A box."""\n\n'),
        ('f"{self.size + by:>3}"', "f'{self.size+by:>3}'"),
        ("\n", "\r\n"),
    ],
)
def test_comments_docstrings_and_formatting_do_not_count(old, new):
    assert old in SOURCE and texts(SOURCE.replace(old, new)) == texts(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("= 1", f"= {value}") for value in ("1.0", "True", "'1'", "[1]", "(1,)", "-1")],
        *[("int = 0", f"int{value}") for value in ("", " = None", " = False", " = ''", " = 0.0")],
        ("by=None", "by"),
        ("by=None", "*, by=None"),
        (":>3", ":>4"),
        ("os, sys", "os as sys"),
        ("    def grow", "    @staticmethod\n    def grow"),
        ("    def grow(self, by=None):\n    ", "def grow(self, by=None):\n"),
        ("LIMIT = 1", "LIMIT = ["),
    ],
)
def test_every_other_edit_counts(old, new):
    assert old in SOURCE and texts(SOURCE.replace(old, new)) != texts(SOURCE)


def test_the_package_reads_the_same_after_python_has_reformatted_it():
    for file in PACKAGE.rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        assert texts(ast.unparse(ast.parse(source))) == texts(source), file


def test_a_field_that_a_later_python_adds_does_not_count(monkeypatch):
    before = texts(SOURCE)
    monkeypatch.setattr(ast.FunctionDef, "_fields", (*ast.FunctionDef._fields, "new"))
    monkeypatch.setattr(ast.FunctionDef, "new", [], raising=False)
    assert texts(SOURCE + "\n") == before


def test_a_run_does_not_depend_on_costs_labels_or_other_methods():
    stage, amp = "langevin_averaging.stages.direct:main", "langevin_averaging.baselines.amp:Amp"
    counted = reached([stage, amp])
    text = " ".join(piece.text for piece in counted[PACKAGE / "baselines/amp.py"])
    assert "onsager" in text and "'AMP'" not in text and "name='cost'" not in text
    assert not {PACKAGE / "baselines/unfolding.py", PACKAGE / "kernels/sgd.py"} & set(counted)


FILES = {
    "beside/kit/__init__.py": "SCALE = 1",
    "beside/kit/method.py": "from . import near\nimport space.part\ndef f():\n    import far",
    "beside/kit/near.py": "import numpy, json",
    "beside/kit/unused.py": "",
    "working/far.py": "",
    "working/space/part.py": "",
}


@pytest.fixture
def own(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(sys, "path", [*sys.path, *map(str, tmp_path.iterdir())])
    return tmp_path


@pytest.mark.parametrize("name", FILES)
def test_a_users_method_depends_on_each_of_their_files_that_it_imports(own, name):
    before = fingerprint([], ["kit.method"])
    (own / name).write_text(FILES[name] + "\nEDITED = 1")
    after = fingerprint([], ["kit.method"])
    assert (after.own != before.own) == ("unused" not in name) and after.package == before.package


@pytest.mark.parametrize(
    "line", ["import langevin_averaging as la", "from langevin_averaging.sphere import project"]
)
def test_a_users_method_depends_on_the_library_once_it_imports_it(own, line):
    assert not any(file.is_relative_to(PACKAGE) for file in reached([], ["kit.method"]))
    (own / "working/far.py").write_text(line)
    counted = reached([], ["kit.method"])
    assert any("onsager" in piece.text for piece in counted[PACKAGE / "baselines/amp.py"])
    assert PACKAGE / "_version.py" not in counted
