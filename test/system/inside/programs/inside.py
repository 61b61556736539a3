"""Both ranks compute 0.02 s in common(), and rank 1 0.2 s in planted()."""
import time

from mpi4py import MPI


def common() -> None:
    end = time.thread_time() + 0.02
    while time.thread_time() < end:
        sum(range(10000))


def planted() -> None:
    end = time.thread_time() + 0.2
    while time.thread_time() < end:
        sum(range(10000))


MPI.COMM_WORLD.Barrier()
common()
if MPI.COMM_WORLD.rank == 1:
    planted()
MPI.COMM_WORLD.Barrier()
