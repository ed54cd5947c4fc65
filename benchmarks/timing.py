"""Running one side of a benchmark in a process of its own, for its time and its peak memory."""

import importlib
import os
import pickle
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

FRAMEKG = str(Path(sys.executable).with_name("framekg"))
_spans = []


class Run(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    result: Any


@contextmanager
def timed():
    """If a side marks parts, their geometric mean counts, and not its whole process."""
    start = time.perf_counter()
    yield
    _spans.append(time.perf_counter() - start)


def command(*arguments, cores=None):
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    # GNU time starts the command, because a child of this process would inherit its peak memory.
    measured = ["time", "-f", "%M", "taskset", "-c", allowed, *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(measured, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return Run(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, done.stdout)


def function(name, folder, pipeline=""):
    run = command(sys.executable, __file__, name, folder, pipeline)
    spans, result = pickle.loads(run.result)
    return Run(statistics.geometric_mean(spans) if spans else run.seconds, run.megabytes, result)


if __name__ == "__main__":
    module, _, name = sys.argv[1].partition(".")
    result = getattr(importlib.import_module(module), name)(Path(sys.argv[2]), sys.argv[3])
    sys.stdout.buffer.write(pickle.dumps((importlib.import_module("timing")._spans, result)))
