#include <math.h>

#include "particles.h"

static const double softening = 0.01;

static double pull(double squared)
{
    return 1.0 / (squared * sqrt(squared));
}

/* Each pair is visited once, by the rank that owns its later particle.
 * So the last rank has the most pairs, and the others wait for it. */
void find_forces(const struct vector *position, struct vector *force, int first, int last)
{
    for (int i = first; i < last; i++) {
        struct vector sum = {0, 0, 0};
        for (int j = 0; j < i; j++) {
            double dx = position[j].x - position[i].x;
            double dy = position[j].y - position[i].y;
            double dz = position[j].z - position[i].z;
            double strength = pull(dx * dx + dy * dy + dz * dz + softening);
            sum.x += strength * dx;
            sum.y += strength * dy;
            sum.z += strength * dz;
            force[j].x -= strength * dx;
            force[j].y -= strength * dy;
            force[j].z -= strength * dz;
        }
        force[i].x += sum.x;
        force[i].y += sum.y;
        force[i].z += sum.z;
    }
}
