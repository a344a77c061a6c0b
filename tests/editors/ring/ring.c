/* Passes a token around a ring of ranks, and then rank 1 crashes. */
#include <mpi.h>
#include <stdio.h>

struct slab {
    int owner;
    double edges[2];
};

int *volatile nowhere;

int main(int argc, char **argv)
{
    int rank, size, received = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    struct slab mine = {rank, {rank / (double)size, (rank + 1.0) / size}};
    int token = 100 + rank, next = (rank + 1) % size;
    printf("rank %d owns %.1f to %.1f\n", rank, mine.edges[0], mine.edges[1]);
    MPI_Sendrecv(&token, 1, MPI_INT, next, 0, &received, 1, MPI_INT,
                 MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        *nowhere = received;
    MPI_Finalize();
    return 0;
}
