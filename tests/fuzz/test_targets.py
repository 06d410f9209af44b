import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.targets import TARGETS, try_input

PIECES = st.sampled_from([*"\"'[]{}<>|;,:=\\\n\r\t\0 -1", "null", "\\ud800", "\ufeff", "é", ""])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), PIECES), min_size=1, max_size=4)


@pytest.mark.parametrize("name", TARGETS)
def test_the_samples_are_valid(name, tmp_path):
    parse, samples = TARGETS[name]
    for sample in samples:
        parse(sample, tmp_path)


@pytest.mark.parametrize("name", TARGETS)
def test_an_edited_sample_is_read_or_refused(name, tmp_path):
    @settings(max_examples=40)
    @given(st.sampled_from(TARGETS[name][1]), EDITS)
    def check(data, edits):
        for place, dropped, piece in edits:
            at = int(place * len(data))
            data = data[:at] + piece.encode() + data[at + dropped :]
        try_input(name, data, tmp_path)

    check()
