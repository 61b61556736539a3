/* Functions with as many arguments as MPI_Send. */
int empty_call(const void* buffer, int count, int type, int peer, int tag, int group);
/* It does what the cheap MPI call does. */
int sending_call(const void* buffer, int count, int type, int peer, int tag, int group);
