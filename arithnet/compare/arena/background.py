"""An arena on a thread of its own, for a caller that must not wait."""

import threading
import time
from collections.abc import Callable

from arithnet.compare.arena.runner import ArenaRunner
from arithnet.errors import ArithnetError, one_line, split_traceback
from arithnet.text.formatting import duration
from arithnet.workers.pool import Cancelled, WorkerPool


class BackgroundArena:
    """Trains an arena in the background. The caller polls this, and the runner's results."""

    def __init__(
        self, runner: ArenaRunner, make_pool: Callable[[int], WorkerPool] = WorkerPool
    ) -> None:
        self._ends_at: float | None = None  # by time.monotonic, once there is an estimate
        self.problem = ""
        self.traceback: list[str] = []  # of an error in the user's own unit
        self._pool = make_pool(runner.max_workers)
        self._thread = threading.Thread(target=self._run, args=(runner,), daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._thread.is_alive()

    @property
    def time_left(self) -> str:
        """As in "40 s left", or empty until there is an estimate."""
        ends_at = self._ends_at
        return "" if ends_at is None else f"{duration(max(ends_at - time.monotonic(), 0))} left"

    def cancel(self) -> None:
        self._pool.close()

    def _run(self, runner: ArenaRunner) -> None:
        try:
            with self._pool as pool:
                seconds, began = runner.estimate(pool), time.monotonic()
                self._ends_at = began + seconds
                for share in runner.run(pool):
                    if share > 0.1:  # by now the pace so far is the better guide
                        self._ends_at = began + (time.monotonic() - began) / share
        except ArithnetError as error:
            summary, self.traceback = split_traceback(str(error))
            self.problem = one_line(summary)
        except Cancelled:
            pass
