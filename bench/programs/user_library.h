/* A function that does nearly nothing, with as many arguments as MPI_Send. */
int cheap_call(const void* buffer, int count, int type, int peer, int tag, int group);
