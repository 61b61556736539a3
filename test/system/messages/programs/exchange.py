"""On 2 ranks: 3 messages of 100 B from rank 0 to rank 1, and one Allreduce. Rank 0 prints 2."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
for _ in range(3):
    if world.rank == 0:
        world.Send(bytearray(100), dest=1)
    else:
        world.Recv(bytearray(200))
total = array("i", [1])
world.Allreduce(MPI.IN_PLACE, total)
if world.rank == 0:
    print(total[0])
