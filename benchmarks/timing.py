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
    pin = (lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])) if cores else None
    start = time.perf_counter()
    with subprocess.Popen([*map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, preexec_fn=pin) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{arguments} failed"
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def function(name, folder, pipeline=""):
    run = command(sys.executable, __file__, name, folder, pipeline)
    spans, result = pickle.loads(run.result)
    return Run(statistics.geometric_mean(spans) if spans else run.seconds, run.megabytes, result)


if __name__ == "__main__":
    module, _, name = sys.argv[1].partition(".")
    result = getattr(importlib.import_module(module), name)(Path(sys.argv[2]), sys.argv[3])
    sys.stdout.buffer.write(pickle.dumps((importlib.import_module("timing")._spans, result)))
