"""Working on shards here, in threads, in worker processes or on a Dask cluster."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TypeVar

import loky

from framekg.counting.tallies import Recipe
from framekg.errors import FramekgError, InputError, require_at_least
from framekg.readers.shards import Shard

Note = TypeVar("Note")
Result = TypeVar("Result")
# Starting processes costs about as much as parsing this many characters.
POOL_WORTH = 600_000
LABELLING_COST = 6  # against parsing alone
_RELEASE_THE_LOCK = ("conllu", "tags")  # their work is in polars and numpy, so threads will do
_WORKER_ENVIRONMENT = {
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS"], "1"),
    # Without these, glibc hands each large array back to the system and faults it in again.
    **dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(1 << 28)),
}


def _start_worker(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the workers
    threading.Thread(target=leave_with_parent, daemon=True).start()


class Workers(ExitStack):
    """Starts each kind of pool only when there is enough work for it."""

    def __init__(self, jobs: int | None, scheduler: str | None, recipe: Recipe) -> None:
        super().__init__()
        require_at_least("jobs", jobs, 1)
        cores = int(loky.cpu_count())
        self._jobs, self._scheduler = min(jobs or cores, 2 * cores), scheduler
        self._recipe, self._ahead = recipe, 2 * self._jobs

    @cached_property
    def _threads(self) -> Executor:
        pool = ThreadPoolExecutor(self._jobs)
        self.callback(pool.shutdown, cancel_futures=True)
        return pool

    @cached_property
    def _processes(self) -> Executor:
        # Unlike multiprocessing, loky needs no __main__ guard in the user's script.
        pool: Executor = loky.ProcessPoolExecutor(
            self._jobs, initializer=_start_worker, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
        )
        self.callback(partial(pool.shutdown, kill_workers=True))  # type: ignore[call-arg]
        return pool

    @cached_property
    def _cluster(self) -> Executor:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--scheduler needs Dask. Install framekg's `dask` extra.") from error
        try:
            client = self.enter_context(Client(self._scheduler, timeout=10, set_as_default=False))  # type: ignore[no-untyped-call]
            client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler with workers answers at {self._scheduler}: {error}"
            ) from error
        self._ahead = 4 * sum(client.nthreads().values())
        executor: Executor = client.get_executor(pure=False)
        return executor

    def _in_threads(self, shard: Shard) -> bool:
        return shard.kind in _RELEASE_THE_LOCK and not self._recipe.labels(shard)

    def _start(self, job: Callable[[], Result], shard: Shard, pooled: bool) -> Callable[[], Result]:
        pool: Executor
        if self._scheduler:
            pool = self._cluster
        elif self._jobs == 1 or not (pooled or self._in_threads(shard)):
            return job
        else:
            pool = self._threads if self._in_threads(shard) else self._processes
        return pool.submit(job).result

    def run(
        self, task: Callable[[Shard, Recipe], Result], work: Iterable[tuple[Shard | Result, Note]]
    ) -> Iterator[tuple[Result, Note]]:
        """Each item's result, in order, with only a few shards in memory at a time."""
        waiting: deque[tuple[Shard | Result, Note]] = deque()
        started: deque[tuple[Callable[[], Result], Note]] = deque()
        slow_work = 0

        def begun(item: Shard | Result) -> Callable[[], Result]:
            if not isinstance(item, Shard):
                return lambda: item
            return self._start(partial(task, item, self._recipe), item, slow_work >= POOL_WORTH)

        def advance(keep: int) -> Iterator[tuple[Result, Note]]:
            while waiting:
                item, note = waiting.popleft()
                started.append((begun(item), note))
            while len(started) > keep:
                result, note = started.popleft()
                yield result(), note

        try:
            for item, note in work:
                waiting.append((item, note))
                if isinstance(item, Shard) and not self._in_threads(item):
                    slow_work += item.size * (LABELLING_COST if self._recipe.labels(item) else 1)
                    if slow_work < POOL_WORTH:
                        continue
                yield from advance(self._ahead)
            yield from advance(0)
        except BrokenExecutor as error:
            raise FramekgError(
                "A worker process was killed, perhaps for lack of memory. "
                "Run the command again, with a lower --jobs; finished shards are cached."
            ) from error
