"""The sanitized run leaves out no case, class or user."""
from itertools import product

import pytest

from harness import CLASSES
from variants import Variant, covering


@pytest.mark.parametrize("cases, kept", [("", 0), ("a", 3), ("ab", 3), ("abcdefg", 7)])
def test_every_value_is_kept_in_few_variants(cases, kept):
    variants = [Variant(*values) for values in product(cases, CLASSES, [False, True])]
    chosen = covering(variants)
    assert len(chosen) == kept
    assert [set(values) for values in zip(*chosen)] == [set(values) for values in zip(*variants)]
