"""A pool of query workers, each watched for time and memory, and ended when it passes a limit."""

import asyncio
import json
import sys
import tempfile
import time
import uuid
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from starlette.exceptions import HTTPException

MAX_WORKERS, MAX_WAITING = 8, 256
_WATCH_EVERY = 0.05
_RESTING_MEMORY = 300 << 20  # a worker that keeps more after a query is replaced


class Engine:
    def __init__(self, timeout: float, memory: int) -> None:
        self._timeout, self._memory = timeout, memory
        self._idle: list[Process] = []
        self._all: set[Process] = set()
        self._places, self._waiting = asyncio.Semaphore(MAX_WORKERS), 0
        self._folder = tempfile.TemporaryDirectory(prefix="framekg-results-")

    async def close(self) -> None:
        await asyncio.gather(*map(self._end, list(self._all)))
        self._folder.cleanup()

    async def _worker(self) -> Process:
        while self._idle:
            if (worker := self._idle.pop()).returncode is None:
                return worker
            self._all.discard(worker)
        command = (sys.executable, "-P", "-m", "framekg.server.query_process")
        worker = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=1 << 24
        )
        self._all.add(worker)
        return worker

    async def _end(self, worker: Process) -> None:
        self._all.discard(worker)
        with suppress(ProcessLookupError):
            worker.kill()
        await worker.communicate()

    @staticmethod
    def _resident(worker: Process) -> int:
        with suppress(psutil.Error):
            return int(psutil.Process(worker.pid).memory_info().rss)
        return 0

    async def _reply(
        self, worker: Process, job: dict[str, Any], gone: Callable[[], Awaitable[bool]]
    ) -> Any:
        assert worker.stdin and worker.stdout
        worker.stdin.write(json.dumps(job).encode() + b"\n")
        reply, deadline, file = (
            asyncio.ensure_future(worker.stdout.readline()),
            time.monotonic() + self._timeout,
            Path(job["file"]),
        )
        try:
            while not (await asyncio.wait([reply], timeout=_WATCH_EVERY))[0]:
                if time.monotonic() > deadline:
                    raise HTTPException(
                        503,
                        f"The query was stopped at the time limit of {self._timeout:g} s. "
                        "Narrow it, or add LIMIT.",
                    )
                if self._resident(worker) + file.stat().st_size > self._memory << 20:
                    raise HTTPException(
                        503,
                        f"The query was stopped at the memory limit of {self._memory} MB. "
                        "Narrow it, or add LIMIT.",
                    )
                if await gone():
                    raise HTTPException(400, "The client left.")
        finally:
            reply.cancel()
            await asyncio.wait([reply])
        if not reply.result():
            raise HTTPException(400, "The query is too complex to run. Simplify it.")
        return json.loads(reply.result())

    async def run(
        self, job: dict[str, Any], gone: Callable[[], Awaitable[bool]]
    ) -> tuple[Path, str]:
        """The file with the whole result, which the caller removes, and its media type."""
        if self._waiting >= MAX_WAITING:
            raise HTTPException(
                503, "Too many queries are waiting. Try again shortly.", {"Retry-After": "5"}
            )
        file = Path(self._folder.name, uuid.uuid4().hex)
        self._waiting += 1
        try:
            async with self._places:
                file.touch()
                worker = await self._worker()
                try:
                    reply = await self._reply(worker, {**job, "file": str(file)}, gone)
                except BaseException:
                    await self._end(worker)
                    raise
                if self._resident(worker) > min(_RESTING_MEMORY, self._memory << 19):
                    await self._end(worker)
                else:
                    self._idle.append(worker)
            if reply["status"] != 200:
                raise HTTPException(reply["status"], reply["message"])
        except BaseException:
            file.unlink(missing_ok=True)
            raise
        finally:
            self._waiting -= 1
        return file, reply["message"]
