/* Heat spreading through a plate, by Jacobi iteration. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 300 };

static double plate[SIDE][SIDE], next[SIDE][SIDE];

/* The plate conducts better where it is warm. */
void sweep(void)
{
    for (int i = 1; i < SIDE - 1; i++) {
        for (int j = 1; j < SIDE - 1; j++) {
            double around = plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1];
            next[i][j] = plate[i][j] + (around - 4 * plate[i][j]) / (4 + 9 / (1 + 7 / (1 + around)));
        }
    }
}

double accept(void)
{
    double change = 0;
    for (int i = 1; i < SIDE - 1; i++) {
        for (int j = 1; j < SIDE - 1; j++) {
            change += fabs(next[i][j] - plate[i][j]);
            plate[i][j] = next[i][j];
        }
    }
    return change;
}

int main(int argc, char **argv)
{
    int steps = argc > 1 ? atoi(argv[1]) : 1000;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            plate[i][j] = i == 0 ? 100 : 20;

    for (int step = 1; step <= steps; step++) {
        sweep();
        double change = accept();
        if (step % 1000 == 0)
            printf("step %d: change %.3f\n", step, change);
    }
    return 0;
}
