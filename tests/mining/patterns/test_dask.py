import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from operator import call

import numpy as np
import pytest

from dileo_mining import parallel
from dileo_mining.errors import MiningError
from dileo_mining.parallel import on_scheduler, parallel_map
from dileo_mining.patterns import mine
from pattern_data import FACETS

SCHEDULER = """
import asyncio, distributed
async def serve():
    settings = dict(host="127.0.0.1", dashboard_address="127.0.0.1:0")
    async with distributed.Scheduler(**settings) as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(serve())
"""
WORKER = """
import asyncio, distributed, sys
async def serve():
    settings = dict(host="127.0.0.1", nthreads=1, dashboard_address="127.0.0.1:0")
    async with distributed.Worker(sys.argv[1], local_directory=sys.argv[2], **settings) as worker:
        print(flush=True)
        await worker.finished()
asyncio.run(serve())
"""


@contextmanager
def started(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def cluster(tmp_path):
    """Start a scheduler and workers on loopback; return its address, its process and theirs."""
    with ExitStack() as stack:

        def start(count):
            scheduler = stack.enter_context(started(SCHEDULER))
            address = scheduler.stdout.readline().strip()
            workers = [
                stack.enter_context(started(WORKER, address, tmp_path)) for _ in range(count)
            ]
            for worker in workers:
                worker.stdout.readline()
            return address, scheduler, workers

        yield start


def test_same_result_on_workers_when_one_is_killed_mid_run(cluster, planted):
    address, _, (doomed, survivor) = cluster(2)
    run = partial(mine, planted[0], facets=FACETS, seed=5)

    def kill_one(stage, done, total):
        if done == 3 and doomed.poll() is None:
            doomed.kill()
            doomed.wait()

    with on_scheduler(address):
        assert set(parallel_map(call, [os.getpid] * 20)) == {doomed.pid, survivor.pid}
        there = run(progress=kill_one)
        assert set(parallel_map(call, [os.getpid] * 4)) == {survivor.pid}
        with pytest.raises(ValueError, match="invalid literal"):
            parallel_map(int, ["1", "x"])

    assert doomed.returncode == -signal.SIGKILL
    np.testing.assert_equal(asdict(there), asdict(run()))
    assert parallel_map(call, [os.getpid]) == [os.getpid()]


def test_losing_every_worker_mid_run_is_an_error(cluster, monkeypatch):
    monkeypatch.setattr(parallel, "WAIT_SECONDS", 2)
    address, _, workers = cluster(2)

    def kill_all(done, total):
        for worker in workers:
            worker.kill()

    with pytest.raises(MiningError, match="has no workers"), on_scheduler(address):
        parallel_map(time.sleep, [0, 2, 2, 2, 600], progress=kill_all)


def test_a_scheduler_lost_mid_run_is_an_error(cluster, planted, monkeypatch):
    monkeypatch.setattr(parallel, "WAIT_SECONDS", 3)
    address, scheduler, _ = cluster(1)
    with pytest.raises(MiningError, match=address), on_scheduler(address):
        mine(planted[0], facets=FACETS, progress=lambda *_: scheduler.kill())


def test_a_scheduler_without_workers_or_gone_is_an_error(cluster, monkeypatch):
    monkeypatch.setattr(parallel, "WAIT_SECONDS", 3)
    address, scheduler, _ = cluster(0)
    with pytest.raises(MiningError, match="has no workers"), on_scheduler(address):
        parallel_map(abs, [1, 2])
    scheduler.kill()
    scheduler.wait()
    with pytest.raises(MiningError, match="No Dask scheduler answers"), on_scheduler(address):
        pass


def test_a_malformed_address_is_an_error():
    with pytest.raises(MiningError, match="No Dask scheduler"), on_scheduler("nonsense://"):
        pass
