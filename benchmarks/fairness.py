"""One student's run on a shared trainer, alone and while another keeps restarting a heavy run."""

import queue
import threading
import time
from itertools import count

from arithnet.experiments import catalogue
from arithnet.serve.shared_training.hub import Hub
from arithnet.workers.messages import Cancel, Control, Frame, Reply, StartRun
from benchmarks.measuring import prepare, report

HEAVY = {"divisors": "97", "digits": "6", "size": "256", "candidates": "1"}
SECONDS_BETWEEN_RESTARTS = 3
ROUNDS = 3

seeds = count(1)  # a new one for every run, or it would be played from a recording


def seconds_to_train(hub: Hub, experiment: str) -> float:
    replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
    student, began = hub.address.connect(replies.put, "modest"), time.perf_counter()
    student.send(StartRun(1, catalogue.plan(experiment, seed=next(seeds), device="cpu")))
    student.send(Control(1, "resume"))
    while isinstance(reply := replies.get(), Frame):
        if reply.snapshot.status.over:
            student.close()
            return time.perf_counter() - began
    raise RuntimeError(reply)


def keep_restarting(hub: Hub, stop: threading.Event) -> None:
    student = hub.address.connect(lambda reply: None, "greedy")
    while not stop.is_set():
        job = next(seeds)
        student.send(
            StartRun(job, catalogue.plan("fizzbuzz-digits", seed=job, device="cpu", changes=HEAVY))
        )
        student.send(Control(job, "resume"))
        stop.wait(SECONDS_BETWEEN_RESTARTS)
        student.send(Cancel(job))
    student.close()


def slowing(hub: Hub, experiment: str) -> float:
    alone, stop = seconds_to_train(hub, experiment), threading.Event()
    greedy = threading.Thread(target=keep_restarting, args=(hub, stop))
    greedy.start()
    beside = seconds_to_train(hub, experiment)
    stop.set()
    greedy.join()
    return beside / alone


def main() -> None:
    prepare()
    hub = Hub(1)
    for experiment in ("arithmetic", "identity"):
        ratios = []
        for _ in range(ROUNDS):
            seconds_to_train(hub, "arithmetic")  # until the trainer is warm, and free again
            ratios.append(slowing(hub, experiment))
        report(f"{experiment}, time beside a restarter over time alone", ratios)
    hub.close()


if __name__ == "__main__":
    main()
