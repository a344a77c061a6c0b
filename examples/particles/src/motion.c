#include <math.h>

#include "particles.h"

static const double time_step = 1e-4;

void move(struct vector *position, struct vector *velocity, const struct vector *force, int first, int last)
{
    for (int i = first; i < last; i++) {
        velocity[i].x += time_step * force[i].x;
        velocity[i].y += time_step * force[i].y;
        velocity[i].z += time_step * force[i].z;
        position[i].x += time_step * velocity[i].x;
        position[i].y += time_step * velocity[i].y;
        position[i].z += time_step * velocity[i].z;
    }
}

double closest_pair(const struct vector *position, int first, int last)
{
    double closest = INFINITY;
    for (int i = first; i < last; i++) {
        for (int j = 0; j < COUNT; j++) {
            double dx = position[j].x - position[i].x;
            double dy = position[j].y - position[i].y;
            double dz = position[j].z - position[i].z;
            double squared = dx * dx + dy * dy + dz * dz;
            if (j != i && squared < closest)
                closest = squared;
        }
    }
    return sqrt(closest);
}
