import pytest
from scipy.stats import binomtest

from toolchat.statistics import bootstrap_mean, mean_interval, wilson_interval


@pytest.mark.parametrize(("right", "size"), [(0, 1), (0, 20), (8, 10), (81, 263), (20, 20)])
def test_wilsons_interval_is_scipys_for_a_whole_number_of_successes(right, size):
    expected = binomtest(right, size).proportion_ci(method="wilson")
    assert wilson_interval(right / size, size) == pytest.approx(expected, abs=5e-5)


def test_students_interval_for_one_two_three():
    margin = 4.3027 / 3**0.5
    assert mean_interval([1, 2, 3]) == pytest.approx((2 - margin, 2 + margin), abs=1e-4)


def test_the_bootstrap_of_a_fair_coin_matches_the_normal_interval():
    mean, interval = bootstrap_mean([0, 1] * 200, [*map(str, range(400))])
    assert (mean, *interval) == pytest.approx((0.5, 0.451, 0.549), abs=0.006)


def test_copies_within_a_group_do_not_narrow_the_interval():
    values, groups = [0, 1] * 10, [*map(str, range(20))]
    assert bootstrap_mean(values * 5, groups * 5) == bootstrap_mean(values, groups)
    assert bootstrap_mean([0, 1], ["only", "only"]) == (0.5, (0.5, 0.5))


def test_a_rare_class_counts_as_much_as_a_common_one_in_the_draws_that_have_it():
    mean, interval = bootstrap_mean([1] * 9 + [0], [*"abcdefghij"], ["common"] * 9 + ["rare"])
    assert (mean, *interval) == (0.5, 0.5, 1)
