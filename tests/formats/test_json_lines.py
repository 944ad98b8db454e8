"""A line that is parsed by itself must give what the stream gives."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redreview.domain.errors import Refusal
from redreview.formats.files.json_stream import json_stream, value_of_line
from redreview.formats.files.source_file import SourceFile

ODD = ("NaN", "-Infinity", "1e999", "-1e999", "1e-999", "-0", "-0.0", "1.0", "1E2", "9" * 40, r'"\ud83d"', r'"\u0000"')
KEYS = st.sampled_from(['"a"', '"b"', r'"\u0061"', '"é"'])
LEAVES = st.sampled_from(ODD) | (st.none() | st.booleans() | st.integers() | st.floats() | st.text()).map(json.dumps)


def objects(values):
    return st.lists(st.tuples(KEYS, values).map(": ".join), max_size=3).map(lambda pairs: f"{{{', '.join(pairs)}}}")


VALUES = st.recursive(LEAVES, lambda inner: objects(inner) | st.lists(inner).map(lambda x: f"[{', '.join(x)}]"))


def outcome(parse):
    try:
        return repr(parse())  # Tells 1 from 1.0 and 0.0 from -0.0.
    except Refusal:
        return "refused"


@given(line=objects(VALUES) | VALUES)
def test_any_line_gives_the_value_or_the_refusal_of_the_stream(tmp_path_factory, line):
    (path := tmp_path_factory.getbasetemp() / "line.jsonl").write_text(f"{line}\n", "utf-8")
    with json_stream(SourceFile(path, "utf-8")) as stream:
        assert outcome(lambda: value_of_line(path.read_bytes())) == outcome(stream.value)


@pytest.mark.parametrize("number", ["NaN", "Infinity", "1e999", "-1e999"])
def test_a_number_that_json_cannot_give_back_is_missing_at_any_depth(number):
    assert value_of_line(b'{"a": [{"b": %s}]}' % number.encode()) == {"a": [{"b": None}]}
