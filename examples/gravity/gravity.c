/* The potential of a cluster of stars, by direct summation. It has two flaws to find:
   its hot loop is not vectorised, and one rank does some of the work alone. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STARS = 8192 };

static float x[STARS], y[STARS], z[STARS], potential[STARS];

static void scatter(void)
{
    for (int i = 0; i < STARS; i++) {
        x[i] = drand48();
        y[i] = drand48();
        z[i] = drand48();
    }
}

static void attract(int first, int last)
{
    for (int j = 0; j < STARS; j++) {
        for (int i = first; i < last; i++) {
            float dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
            potential[i] -= 1 / sqrtf(dx * dx + dy * dy + dz * dz + 1e-4f);
        }
    }
}

static double wander(double orbit)
{
    for (int i = 0; i < 24000000; i++)
        orbit = 3.9 * orbit * (1 - orbit);
    return orbit;
}

int main(int argc, char **argv)
{
    int rank, ranks, steps = argc > 1 ? atoi(argv[1]) : 16;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    scatter();

    double orbit = 0.3;
    for (int step = 0; step < steps; step++) {
        attract(STARS * rank / ranks, STARS * (rank + 1) / ranks);
        if (rank == 0)
            orbit = wander(orbit);
        MPI_Bcast(&orbit, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }

    if (rank == 0)
        printf("potential %g, orbit %g\n", potential[0] / steps, orbit);
    MPI_Finalize();
    return 0;
}
