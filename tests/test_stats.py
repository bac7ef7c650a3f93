import numpy as np
import pytest

from ulimi import stats


def ratio(sums):
    return sums[:, 0] / sums[:, 1]


def counted(values):
    return np.column_stack([values, np.ones(len(values))])


def test_a_mean_gets_the_textbook_interval():
    values = np.random.default_rng(1).normal(10, 2, size=3000)
    estimate = stats.bootstrap(counted(values), ratio)
    margin = 1.96 * values.std() / np.sqrt(len(values))
    assert estimate.score == pytest.approx(values.mean())
    assert estimate.interval == pytest.approx(
        (values.mean() - margin, values.mean() + margin), abs=margin / 10
    )


def test_the_score_comes_from_the_sums():
    assert stats.bootstrap([[1, 1], [0, 9]], ratio) == stats.Estimate(0.1, stats.Interval(0.0, 1.0))
    assert stats.bootstrap([3], lambda sums: sums[:, 0]) == stats.Estimate(3.0, stats.Interval(3.0, 3.0))


def test_only_the_seed_decides():
    table = counted(np.sqrt(np.arange(50)))
    assert stats.bootstrap(table, ratio, seed=2) == stats.bootstrap(table, ratio, seed=2)
    assert stats.bootstrap(table, ratio, seed=2) != stats.bootstrap(table, ratio, seed=3)


def test_pairing_finds_a_small_steady_gain_in_either_direction():
    random = np.random.default_rng(1)
    worse = random.normal(50, 20, size=200)
    better = worse + random.normal(0.5, 0.5, size=200)
    gain = stats.paired_bootstrap(counted(better), counted(worse), ratio)
    loss = stats.paired_bootstrap(counted(worse), counted(better), ratio)
    assert gain.difference == -loss.difference == pytest.approx((better - worse).mean())
    assert 0.3 < gain.interval.low < gain.difference < gain.interval.high < 0.6
    assert gain.p_value == loss.p_value == 1 / 1001


def test_a_system_does_not_differ_from_itself():
    table = counted(np.arange(20))
    assert stats.paired_bootstrap(table, table, ratio) == stats.Difference(0.0, stats.Interval(0.0, 0.0), 1.0)


def test_equal_systems_differ_as_often_as_the_p_value_says():
    systems = np.random.default_rng(1).normal(size=(400, 2, 100))
    tests = [stats.paired_bootstrap(counted(a), counted(b), ratio, samples=200) for a, b in systems]
    assert 0.025 < np.mean([test.p_value < 0.05 for test in tests]) < 0.085


def test_unusable_statistics_are_refused():
    with pytest.raises(ValueError, match="no segments"):
        stats.bootstrap([], ratio)
    with pytest.raises(ValueError, match="not 1 and 2"):
        stats.paired_bootstrap([[1, 1]], [[1, 1], [2, 1]], ratio)
