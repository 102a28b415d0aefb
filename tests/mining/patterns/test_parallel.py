import os
import threading
from operator import call

import pytest

from dileo_mining.parallel import cores, on_scheduler, parallel_map


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")


def test_values_come_in_order_with_progress():
    steps = []
    with on_scheduler(None):
        values = parallel_map(abs, iter([-3, 2, -1]), progress=lambda *step: steps.append(step))
    assert values == [3, 2, 1]
    assert steps == [(1, 3), (2, 3), (3, 3)]
    assert parallel_map(abs, []) == []


def test_threads_run_side_by_side():
    assert sorted(parallel_map(call, [threading.Barrier(3, timeout=30).wait] * 3)) == [0, 1, 2]


def test_processes_are_started_only_for_several_items():
    assert os.getpid() not in parallel_map(call, [os.getpid] * 2, processes=True)
    assert parallel_map(call, [os.getpid], processes=True) == [os.getpid()]


def test_an_error_reaches_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        parallel_map(int, ["1", "x", "3"])


@pytest.mark.parametrize("setting", ["", "0", "many"])
def test_a_thread_count_that_is_none_is_ignored(monkeypatch, setting):
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert 1 <= cores() <= os.cpu_count()
