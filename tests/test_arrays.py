from itertools import accumulate, chain, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.arrays import Segments, sort_in_groups


@given(st.lists(st.integers(0, 9) | st.integers(0, 2**64 - 1)))
def test_sorting_in_groups_is_stable_also_where_only_low_bits_differ(values):
    order, heads = sort_in_groups(np.array(values, np.uint64))
    assert order.tolist() == sorted(range(len(values)), key=values.__getitem__)
    assert heads.tolist() == [sorted(values).index(value) for value in sorted(set(values))]


@pytest.mark.parametrize("sizes", [[5], [3, 0, 4, 3], [1, 1, 30], [1, 0, 40], [0, 0]])
def test_running_sums_are_each_documents_own_to_the_last_bit(sizes):
    values = np.random.default_rng(0).normal(size=sum(sizes))
    bounds = [0, *accumulate(sizes)]
    by_hand = [accumulate(values[start:end], initial=0) for start, end in pairwise(bounds)]

    assert Segments(np.array(bounds)).running_sums(values).tolist() == [*chain(*by_hand)]
