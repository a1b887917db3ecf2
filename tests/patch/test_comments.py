"""A comment goes only with what it is about."""

import random
import tomllib

import pytest

import burnish as bn
from burnish.patch.document import saved_like
from burnish.patch.lines import statements

TEXT = """\
# A title.
version = 1

# Numbers

# About a.
[nodes.a]  # beside a
type = "Add"
# a = 3, once

# --- More numbers ---
[nodes.b]
type = "Add"

[nodes.sum]
type = "Add"
# The wire from b.
b = { from = "b" }
a = [
  # Both kinds.

  # Above a.
  { from = "a" },  # after a
  # Above b.
  { from = "b" },  # after b
  # The end.
]

# About the last.
[nodes.last]
type = "Add"
# Licence: MIT
"""


def comments(text):
    return {line.partition("#")[2].strip() for line in text.splitlines()} - {""}


@pytest.mark.parametrize(
    ("node", "own"),
    [
        ("a", {"About a.", "beside a", "a = 3, once", "Above a.", "after a"}),
        ("b", {"The wire from b.", "Above b.", "after b"}),
        ("last", {"About the last."}),
    ],
)
def test_a_node_takes_only_its_own_comments(node, own):
    patch = bn.Patch(TEXT)
    patch.remove(node)
    assert comments(TEXT) - comments(patch.text) == own
    assert set(patch.text.splitlines()) <= set(TEXT.splitlines()) and "\n\n\n" not in patch.text


def test_comments_follow_their_wires_and_the_closing_line_stays_last():
    patch = bn.Patch(TEXT)
    patch.disconnect("sum.a", "a")
    patch.connect(patch.add("Add", "new"), "sum.a", join=True)
    patch.connect("a", "sum.a", join=True)
    patch.move("new", 1, 2)
    assert (
        '# Above b.\n  { from = "b" },  # after b\n  { from = "new" },\n  # Above a.\n  { from = "a" },  # after a\n'
        in (patch.text)
    )
    assert comments(patch.text) == comments(TEXT) and patch.text.endswith("new = [1, 2]\n# Licence: MIT\n")


ARRAYS = [
    "[1, 2, # two\n 3]",
    "[ # opens\n 1\n , 2 # two\n , 3\n]",
    "[\n 1, 2,\n # above\n 3, ]",
    "[\n]",
    "[ # none\n ]",
]


@pytest.mark.parametrize("array", ARRAYS)
def test_an_array_of_any_layout_reads_back(array):
    choose = random.Random(1).choices
    for length in [0, 1, 2, 3, 4] * 5:
        patch = bn.Patch(f'[nodes.n]\ntype = "Add"\na = {array} # after\nb = 1e3\n')
        patch.set("n.a", values := choose([1, 2, 3, 4], k=length))
        assert tomllib.loads(patch.text)["nodes"]["n"]["a"] == values and patch.text.endswith("# after\nb = 1e3\n")


def test_what_strings_hold_is_not_syntax():
    text = """[nodes."a]#=,"]\ntype = '''x'\n# [no]\n'''\nb = "\\"#[" # yes\nc = \"\"\"\\\n]"\"\"\"\n"""
    lines = statements(text)
    assert "".join(map(str, lines)) == text
    assert [line.keys[1:] for line in lines] == [("a]#=,",), ("a]#=,", "type"), ("a]#=,", "b"), ("a]#=,", "c")]


@pytest.mark.parametrize(("bom", "end"), [(b"", b"\n"), (b"", b"\r\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_a_files_line_endings_and_bom_stay(tmp_path, bom, end):
    (tmp_path / "old.toml").write_bytes(bom + b"# old" + end)
    assert saved_like("a\nb\n", tmp_path / "old.toml") == bom + b"a" + end + b"b" + end
