/* Gravity between particles, shared unevenly among MPI ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "particles.h"

static struct vector position[COUNT], velocity[COUNT], force[COUNT];

static void advance(int first, int last)
{
    memset(force, 0, sizeof force);
    find_forces(position, force, first, last);
    MPI_Allreduce(MPI_IN_PLACE, force, 3 * COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    move(position, velocity, force, 0, COUNT);
}

static void report(int step, int rank, int first, int last)
{
    double closest = closest_pair(position, first, last);
    MPI_Allreduce(MPI_IN_PLACE, &closest, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    if (rank == 0 && step % 20 == 0)
        printf("step %d: the closest pair is %.5f apart\n", step, closest);
}

int main(int argc, char **argv)
{
    int rank, ranks, steps = argc > 1 ? atoi(argv[1]) : 20;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int first = COUNT * rank / ranks, last = COUNT * (rank + 1) / ranks;

    srand(1);
    for (int i = 0; i < COUNT; i++)
        position[i] = (struct vector){rand() / 1e8, rand() / 1e8, rand() / 1e8};

    for (int step = 1; step <= steps; step++) {
        advance(first, last);
        if (step % 4 == 0)
            report(step, rank, first, last);
    }
    MPI_Finalize();
    return 0;
}
