import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.arrays import sort_in_groups


@given(st.lists(st.integers(0, 9) | st.integers(0, 2**64 - 1)))
def test_sorting_in_groups_is_stable_also_where_only_low_bits_differ(values):
    order, heads = sort_in_groups(np.array(values, np.uint64))
    assert order.tolist() == sorted(range(len(values)), key=values.__getitem__)
    assert heads.tolist() == [sorted(values).index(value) for value in sorted(set(values))]
