// For SimGrid's MPI: each run of neighbouring ranks does one collective, all at the same time.
// Usage: collectives alltoall|ring BYTES SIZE...   Each rank prints its run's number and its
// seconds.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Made by its members alone, since the platform has no routes between runs.
static MPI_Comm communicator_of(int first, int size, int number) {
  int range[1][3] = {{first, first + size - 1, 1}};
  MPI_Group world;
  MPI_Group members;
  MPI_Comm communicator;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_range_incl(world, 1, range, &members);
  MPI_Comm_create_group(MPI_COMM_WORLD, members, number, &communicator);
  return communicator;
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  const int bytes = atoi(arguments[2]);
  char** const sizes = arguments + 3;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int run = 0;
  int first = 0;
  while (rank >= first + atoi(sizes[run])) first += atoi(sizes[run++]);
  const int size = atoi(sizes[run]);
  MPI_Comm communicator = communicator_of(first, size, run);
  rank -= first;
  char* sent = SMPI_SHARED_MALLOC((size_t)bytes * size);
  char* received = SMPI_SHARED_MALLOC((size_t)bytes * size);

  const double start = 1;
  smpi_usleep((useconds_t)(1e6 * (start - MPI_Wtime())));
  if (strcmp(arguments[1], "alltoall") == 0) {
    MPI_Alltoall(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, communicator);
  } else {
    for (int step = 1; step < size; ++step) {
      MPI_Sendrecv(sent, bytes, MPI_BYTE, (rank + 1) % size, 0, received, bytes, MPI_BYTE,
                   (rank + size - 1) % size, 0, communicator, MPI_STATUS_IGNORE);
    }
  }
  printf("finished %d %.9f\n", run, MPI_Wtime() - start);
  return MPI_Finalize();
}
