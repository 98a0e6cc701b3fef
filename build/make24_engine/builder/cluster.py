"""A Dask cluster as a set of workers."""

import logging
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from make24_engine import __version__
from make24_engine.builder.tasks import check_worker, installed_version
from make24_engine.errors import BuildError, MissingExtraError
from make24_engine.workers import Workers

_CONNECT_SECONDS = 5
_PATIENCE_SECONDS = 15
_NOISY = ("distributed", "distributed.client", "tornado.application", "asyncio")
_RESUME = "then run the same command again: a build resumes from its finished shards."


class _Cluster(Workers):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._last_staffed = time.monotonic()
        super().__init__(client.get_executor(pure=False), 0)
        while not self.slots:
            self.check()
            time.sleep(0.1)

    def check(self) -> None:
        """Dask hands a dead worker's tasks to another, but would wait for ever for one to come."""
        try:
            if self._client.status != "running":
                raise OSError
            threads = self._client.sync(
                self._client.scheduler.ncores, callback_timeout=2 * _PATIENCE_SECONDS
            )
        except (OSError, RuntimeError, AttributeError):
            raise _stopped(self._address) from None
        if threads:
            self.slots, self._last_staffed = sum(threads.values()), time.monotonic()
        elif time.monotonic() - self._last_staffed > _PATIENCE_SECONDS:
            raise BuildError(
                f"The scheduler at {self._address} has no workers. "
                f"Start some with `dask worker {self._address}`, {_RESUME}"
            )


@contextmanager
def cluster(address: str, folder: Path) -> Iterator[Workers]:
    """The workers of a scheduler, once all are known to have this make24 and to see `folder`."""
    try:
        import distributed
    except ImportError:
        raise MissingExtraError.naming("cluster", "--scheduler") from None
    with _quiet():
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise BuildError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "or correct --scheduler (it looks like tcp://host:8786)."
            ) from None
        try:
            workers = _Cluster(client, address)
            _check_installs(client, folder)
            yield workers
        except distributed.KilledWorker:
            raise BuildError(
                f"Workers kept dying on one shard. Give them more memory, {_RESUME}"
            ) from None
        except (CancelledError, distributed.comm.CommClosedError):
            raise _stopped(address) from None
        except Exception:
            if client.status != "running":
                raise _stopped(address) from None
            raise
        finally:
            with suppress(OSError):
                client.close(timeout=_CONNECT_SECONDS)


def _check_installs(client: Any, folder: Path) -> None:
    """The scheduler unpacks each task on its way, so it needs make24 as well."""
    try:
        client.run(check_worker, __version__, str(folder))
        client.run_on_scheduler(installed_version)
    except (BuildError, OSError, CancelledError):
        raise
    except Exception:
        # Nothing else can fail in those two but their import, which Dask gives as any exception.
        raise BuildError(
            f"A worker lacks make24 {__version__}, or the scheduler does. "
            "Install the same version everywhere."
        ) from None


def _stopped(address: str) -> BuildError:
    return BuildError(f"The scheduler at {address} has stopped. Start it, {_RESUME}")


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each fault that is turned into one line here."""
    loggers = list(map(logging.getLogger, _NOISY))
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
