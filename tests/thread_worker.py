import pickle
import queue
import threading
from contextlib import suppress

from arithnet.workers import pool
from arithnet.workers.messages import Cancel
from arithnet.workers.worker import Worker

REST = 0.005  # seconds


class ThreadWorker:
    """The real worker on a thread, which spares each test a new process and its torch import."""

    def __init__(self, on_reply, **limits):
        self.alive = True
        self._requests = queue.SimpleQueue()
        self._thread = threading.Thread(
            target=self._serve, args=(Worker(on_reply, **limits),), daemon=True
        )
        self._thread.start()

    def send(self, request):
        self._requests.put(request)

    def close(self):
        self.alive = False
        self._requests.put(Cancel(0))  # nobody's job: it only wakes the thread
        self._thread.join()

    def _serve(self, worker):
        while self.alive:
            with suppress(queue.Empty):
                # Even a busy one rests, as the app shares its interpreter.
                worker.handle(self._requests.get(timeout=max(worker._seconds_idle(), REST)))
                while True:
                    worker.handle(self._requests.get(timeout=REST))
            worker.take_turns()


class PicklingThreadWorker(ThreadWorker):
    """One that is sent copies and answers with copies, as a process is and does."""

    def __init__(self, on_reply):
        super().__init__(lambda reply: on_reply(pickle.loads(pickle.dumps(reply))))

    def send(self, request):
        super().send(pickle.loads(pickle.dumps(request)))


def give_pools_a_thread(patch):
    patch.setattr(pool.WorkerPool.__init__, "__defaults__", (PicklingThreadWorker,))
    patch.setattr(pool, "usable_cores", lambda: 1)  # threads would share torch's generator
