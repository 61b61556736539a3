"""One barrier has three callers: a function, a method and a thread. `größe` is there to be sampled."""

import threading
import time

from mpi4py import MPI


def synchronise() -> None:
    MPI.COMM_WORLD.Barrier()  # the barrier


def größe() -> None:
    end = time.thread_time() + 0.2
    while time.thread_time() < end:
        for _ in range(20_000):
            pass


class Solver:
    def step(self) -> None:
        # Through a function in C, which starts the interpreter anew.
        list(map(lambda _: synchronise(), [0]))
        größe()


for _ in range(3):
    synchronise()
Solver().step()
thread = threading.Thread(target=synchronise)
thread.start()
thread.join()
