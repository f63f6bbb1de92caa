from hypothesis import given
from hypothesis import strategies as st

from word2vec_cli.files.lines import split_lines


@given(st.lists(st.lists(st.sampled_from([b"a", b"\r", b"\n"]), min_size=1).map(b"".join)))
def test_lines_are_the_same_wherever_the_blocks_end(blocks):
    found = [line for lines in split_lines(blocks, "input") for line in lines]
    assert found == b"".join(blocks).splitlines()
