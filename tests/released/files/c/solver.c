/* An example to replace with a call to your solver: semi-implicit Euler. SI units. */
#include <math.h>
#include <string.h>

#include "council.h"

typedef double vector[3];

static void node_forces(const council_scene *scene, double t, vector *x, vector *v, vector *force) {
    const council_tethers *tethers = &scene->tethers;
    for (int64_t i = 0; i < scene->nodes; i++) {
        vector anchor, rate;
        council_signal_at(&scene->force, i, t, force[i], rate);
        council_signal_at(&tethers->anchor, i, t, anchor, rate);
        for (int a = 0; a < 3; a++)
            force[i][a] += tethers->stiffness[i] * (anchor[a] - x[i][a]) +
                           tethers->damping[i] * (rate[a] - v[i][a]);
    }
}

static void add_spring_forces(const council_springs *springs, vector *x, vector *v, vector *force) {
    for (int64_t s = 0; s < springs->count; s++) {
        int64_t i = springs->pairs[2 * s], j = springs->pairs[2 * s + 1];
        vector n = {x[j][0] - x[i][0], x[j][1] - x[i][1], x[j][2] - x[i][2]};
        double length = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]), opening = 0;
        for (int a = 0; a < 3; a++) {
            n[a] /= length;
            opening += (v[j][a] - v[i][a]) * n[a];
        }
        double tension = springs->stiffness[s] * (length - springs->rest_length[s]) +
                         springs->damping[s] * opening;
        for (int a = 0; a < 3; a++) {
            force[i][a] += tension * n[a];
            force[j][a] -= tension * n[a];
        }
    }
}

int council_simulate(const council_scene *scene, double dt, int64_t steps, council_result *result) {
    int64_t nodes = scene->nodes;
    vector *x = (vector *)result->positions, *v = (vector *)result->velocities;
    memcpy(x, scene->position, nodes * sizeof(vector));
    memcpy(v, scene->velocity, nodes * sizeof(vector));
    for (int64_t n = 0; n < steps; n++, x += nodes, v += nodes) {
        vector *force = v + nodes; /* the next row holds the forces until it gets its velocities */
        node_forces(scene, n * dt, x, v, force);
        add_spring_forces(&scene->springs, x, v, force);
        for (int64_t i = 0; i < nodes; i++)
            for (int a = 0; a < 3; a++) {
                v[nodes + i][a] = v[i][a] + dt * force[i][a] / scene->mass[i];
                x[nodes + i][a] = x[i][a] + dt * v[nodes + i][a];
            }
    }
    return COUNCIL_OK;
}
