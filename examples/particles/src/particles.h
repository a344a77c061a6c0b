#ifndef PARTICLES_H
#define PARTICLES_H

enum { COUNT = 4000 };

struct vector {
    double x, y, z;
};

/* Each works on the particles from `first` up to `last`. */
void find_forces(const struct vector *position, struct vector *force, int first, int last);
void move(struct vector *position, struct vector *velocity, const struct vector *force, int first, int last);
double closest_pair(const struct vector *position, int first, int last);

#endif
