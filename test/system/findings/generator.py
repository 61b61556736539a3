"""Writes MPI and OpenMP programs from a seed. All ranks and threads have equal work, but for one planted delay.

Work is sleep, so a program keeps its times on a busy machine. Its argument is the delay in microseconds.
"""

import random
from dataclasses import dataclass
from string import Template

# In a step, a line that starts with WORK is a place for the delay. The lines that end in HERE, from there to the next
# WORK, are those of the call or construct by which a report should name that place. @ is the step's number.
MPI_STEPS = {
    "sendrecv": """
        WORK
        MPI_Sendrecv(out, $n, MPI_DOUBLE, right, @, in, $n, MPI_DOUBLE, left, @, world, MPI_STATUS_IGNORE); HERE""",
    "ring": """
        WORK
        if (rank % 2 == 0) $send(out, $n, MPI_DOUBLE, right, @, world); HERE
        MPI_Recv(in, $n, MPI_DOUBLE, left, @, world, MPI_STATUS_IGNORE); HERE
        if (rank % 2 == 1) $send(out, $n, MPI_DOUBLE, right, @, world);""",
    "probe": """
        WORK
        MPI_Isend(out, $n, MPI_DOUBLE, right, @, world, requests); HERE
        MPI_Probe(MPI_ANY_SOURCE, @, world, &status);
        MPI_Recv(in, $n, MPI_DOUBLE, status.MPI_SOURCE, @, world, MPI_STATUS_IGNORE);
        MPI_Wait(requests, MPI_STATUS_IGNORE);""",
    "wildcards": """
        WORK
        if (rank != $root) $send(out, $n, MPI_DOUBLE, $root, @, world); HERE
        for (int i = 1; rank == $root && i < size; i++)
          MPI_Recv(in, $n, MPI_DOUBLE, MPI_ANY_SOURCE, @, world, MPI_STATUS_IGNORE); HERE""",
    "halo": """
        WORK
        MPI_Irecv(in, $n, MPI_DOUBLE, left, @, world, &requests[0]); HERE
        MPI_Irecv(in + most, $n, MPI_DOUBLE, right, 100 + @, world, &requests[1]);
        MPI_Isend(out, $n, MPI_DOUBLE, right, @, world, &requests[2]);
        MPI_Isend(out, $n, MPI_DOUBLE, left, 100 + @, world, &requests[3]);
        WORK
        $complete""",
    "persistent": """
        WORK
        MPI_Startall(4, kept[@]); HERE
        WORK
        MPI_Waitall(4, kept[@], MPI_STATUSES_IGNORE); HERE""",
    "collective": """
        WORK
        $collective; HERE""",
    "nonblocking_collective": """
        WORK
        $started; HERE
        WORK
        MPI_Wait(requests, MPI_STATUS_IGNORE); HERE""",
    "communicator": """
        WORK
        MPI_Comm_split(world, rank % 2, rank, &half); HERE
        WORK
        MPI_Allreduce(out, in, $n, MPI_DOUBLE, MPI_SUM, half); HERE
        MPI_Comm_free(&half);""",
    "fence": """
        WORK
        MPI_Win_fence(0, window); HERE
        $access;
        WORK
        MPI_Win_fence(MPI_MODE_NOSUCCEED, window); HERE""",
    "post_start": """
        WORK
        MPI_Win_post(left_group, 0, window); HERE
        MPI_Win_start(right_group, 0, window);
        $access;
        WORK
        MPI_Win_complete(window); HERE
        MPI_Win_wait(window);""",
    "passive_target": """
        MPI_Barrier(world);
        WORK
        MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window); HERE
        $access;
        MPI_Win_unlock(right, window);
        MPI_Barrier(world);""",
}

OPENMP_STEPS = {
    "region": """
        #pragma omp parallel num_threads(threads) THERE
        {
          WORK omp_get_thread_num() == $thread
        }""",
    "barrier": """
        #pragma omp parallel num_threads(threads) THERE
        {
          WORK omp_get_thread_num() == $thread
        #pragma omp barrier
          nap(work);
        }""",
    "serial": """
        WORK
        #pragma omp parallel for schedule($schedule) num_threads(threads) HERE
        for (int i = 0; i < 2 * threads; i++) nap(work / 2); HERE""",
    "own_tasks": """
        #pragma omp parallel num_threads(threads)
        {
          const int maker = omp_get_thread_num();
        #pragma omp task THERE
          { THERE
            WORK maker == $thread
          }
        #pragma omp taskwait
        }""",
    "task_group": """
        #pragma omp parallel num_threads(threads)
        #pragma omp single
        #pragma omp taskgroup
        for (int i = 0; i < threads; i++) {
        #pragma omp task THERE
          { THERE
            WORK i == $thread
          }
        }""",
}

CHOICES = {
    "send": ["MPI_Send", "MPI_Ssend"],
    "schedule": ["static", "dynamic"],
    "complete": [
        "MPI_Waitall(4, requests, MPI_STATUSES_IGNORE); HERE",
        "for (int i = 0; i < 4; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE); HERE",
        "for (int i = 0, which; i < 4; i++) MPI_Waitany(4, requests, &which, MPI_STATUS_IGNORE); HERE",
        "for (int done = 0; !done;) MPI_Testall(4, requests, &done, MPI_STATUSES_IGNORE); HERE",
    ],
    "collective": [
        "MPI_Barrier(world)",
        "MPI_Allreduce(out, in, $n, MPI_DOUBLE, MPI_SUM, world)",
        "MPI_Bcast(in, $n, MPI_DOUBLE, $root, world)",
        "MPI_Reduce(out, in, $n, MPI_DOUBLE, MPI_MAX, $root, world)",
        "MPI_Gather(out, $n, MPI_DOUBLE, in, $n, MPI_DOUBLE, $root, world)",
        "MPI_Scatter(out, $n, MPI_DOUBLE, in, $n, MPI_DOUBLE, $root, world)",
        "MPI_Alltoall(out, $n, MPI_DOUBLE, in, $n, MPI_DOUBLE, world)",
        "MPI_Scan(out, in, $n, MPI_DOUBLE, MPI_SUM, world)",
    ],
    "started": [
        "MPI_Ibarrier(world, requests)",
        "MPI_Iallreduce(out, in, $n, MPI_DOUBLE, MPI_SUM, world, requests)",
        "MPI_Ibcast(in, $n, MPI_DOUBLE, $root, world, requests)",
        "MPI_Iallgather(out, $n, MPI_DOUBLE, in, $n, MPI_DOUBLE, world, requests)",
    ],
    "access": [
        "MPI_Put(out, $n, MPI_DOUBLE, right, 0, $n, MPI_DOUBLE, window)",
        "MPI_Get(in, $n, MPI_DOUBLE, right, 0, $n, MPI_DOUBLE, window)",
        "MPI_Accumulate(out, $n, MPI_DOUBLE, right, 0, $n, MPI_DOUBLE, MPI_SUM, window)",
    ],
}

MAKE_REQUESTS = """
  MPI_Recv_init(in, $n, MPI_DOUBLE, left, @, world, &kept[@][0]);
  MPI_Recv_init(in + most, $n, MPI_DOUBLE, right, 100 + @, world, &kept[@][1]);
  MPI_Send_init(out, $n, MPI_DOUBLE, right, @, world, &kept[@][2]);
  MPI_Send_init(out, $n, MPI_DOUBLE, left, 100 + @, world, &kept[@][3]);"""

MAKE_WINDOW = """
  double* exposed;
  MPI_Win window;
  MPI_Group all, left_group, right_group;
  MPI_Win_allocate(most * sizeof(double), sizeof(double), MPI_INFO_NULL, world, &exposed, &window);
  MPI_Comm_group(world, &all);
  MPI_Group_incl(all, 1, &left, &left_group);
  MPI_Group_incl(all, 1, &right, &right_group);"""

PROGRAM = """\
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { most = $most, threads = $threads, work = $work };
static double in[4 * most], out[4 * most];

static void nap(int microseconds) {
  if (microseconds > 0) usleep(microseconds);
}

int main(int argc, char** argv) {
  const int delay = atoi(argv[1]);
  int rank, size, level;
  memset(in, 0, sizeof in);
  memset(out, 0, sizeof out);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm world = MPI_COMM_WORLD, half;
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &size);
  const int left = (rank + size - 1) % size, right = (rank + 1) % size;
  MPI_Request requests[4], kept[8][4];
  MPI_Status status;$setup
  MPI_Barrier(world);
  const double start = MPI_Wtime();
  for (int round = 0; round < $rounds; round++) {$steps
  }
  MPI_Barrier(world);
  if (rank == 0) printf("%f\\n", MPI_Wtime() - start);$teardown
  return MPI_Finalize();
}
"""

MOST_DOUBLES = 1 << 17


@dataclass
class Program:
    source: str
    ranks: int
    late_rank: int
    late_step: str
    lines: list[int]  # Any of them names the delay.
    delay: int  # In microseconds, each time.


def filled(text: str, number: int, values: dict[str, object]) -> str:
    """Choices hold names of their own."""
    return Template(Template(text).substitute(values)).substitute(values).replace("@", str(number))


def with_work(step: str, late_place: int | None, is_late: str) -> str:
    """THERE marks the construct around a step's only WORK, and HERE what follows one."""
    place = -1
    lines = []
    for line in step.split("\n"):
        line = line.removeprefix("    ")
        indent, is_work, condition = line.partition("WORK")
        if is_work:
            place += 1
            late = " &&".join(filter(None, [is_late, condition]))
            line = indent + (f"nap({late} ? work + delay : work);" if place == late_place else "nap(work);")
        marks = {" THERE": late_place is not None, " HERE": place == late_place}
        for mark, is_named in marks.items():
            line = line.replace(mark, " /* planted */" if is_named else "")
        lines.append(line)
    return "\n".join(lines)


def generate(seed: int, most_ranks: int) -> Program:
    chance = random.Random(seed)
    ranks = 2 + chance.randrange(12) % (most_ranks - 1)
    threads = chance.choice([1, 2, 3])
    kinds = MPI_STEPS | (OPENMP_STEPS if threads > 1 else {})
    names = chance.choices(sorted(kinds), k=chance.randint(3, 6))
    late_step = chance.randrange(len(names))
    late_rank = chance.randrange(12) % ranks
    rounds = chance.randint(3, 5)
    # In every round, or in only one.
    times = chance.choice([rounds, rounds, 1])
    is_late = f"rank == {late_rank}" + (f" && round == {chance.randrange(rounds)}" if times == 1 else "")

    setup = MAKE_WINDOW if any("window" in kinds[name] for name in names) else ""
    teardown = "\n  MPI_Win_free(&window);" if setup else ""
    steps = ""
    for number, name in enumerate(names):
        values: dict[str, object] = {key: chance.choice(options) for key, options in CHOICES.items()}
        values |= {
            "n": chance.choice([1, 1, 128, 4096, MOST_DOUBLES]),
            "root": chance.randrange(12) % ranks,
            "thread": chance.randrange(threads),
        }
        late_place = chance.randrange(kinds[name].count("WORK")) if number == late_step else None
        steps += f"\n    /* {name} */" + with_work(filled(kinds[name], number, values), late_place, is_late)
        if name == "persistent":
            setup += filled(MAKE_REQUESTS, number, values)
            teardown += f"\n  for (int i = 0; i < 4; i++) MPI_Request_free(&kept[{number}][i]);"

    source = Template(PROGRAM).substitute(
        most=MOST_DOUBLES, threads=threads, work=chance.randint(1500, 3000), rounds=rounds, setup=setup, steps=steps,
        teardown=teardown)
    lines = [number for number, line in enumerate(source.split("\n"), 1) if "/* planted */" in line]
    return Program(source, ranks, late_rank, names[late_step], lines, chance.randint(120_000, 200_000) // times)
