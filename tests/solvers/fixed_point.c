/* Semi-implicit Euler on tethers and forces, with state in units of 2^-32 m and 2^-32 m/s. */
#include <math.h>

#include "council.h"

#define ONE 4294967296.0

/* The product of two fixed-point numbers, rounded to nearest with ties away from zero. */
static int64_t multiply(int64_t a, int64_t b) {
    __int128 product = (__int128)a * b, half = (__int128)1 << 31;
#ifdef FAULT /* after mitsuhiko/libfixmath#13: the shift floors, so negatives come out one low */
    return (product + (product < 0 ? -half : half)) >> 32;
#else
    return product < 0 ? -((half - product) >> 32) : (product + half) >> 32;
#endif
}

static int64_t fixed(double value) { return llround(value * ONE); }

int council_simulate(const council_scene *scene, double dt, int64_t steps, council_result *result) {
    for (int64_t i = 0; i < scene->nodes; i++)
        for (int a = 0; a < 3; a++) {
            double mass = scene->mass[i], anchor[3], rate[3], force[3], unused[3];
            int64_t k = fixed(scene->tethers.stiffness[i] / mass);
            int64_t c = fixed(scene->tethers.damping[i] / mass);
            int64_t x = fixed(scene->position[3 * i + a]), v = fixed(scene->velocity[3 * i + a]);
            for (int64_t n = 0; n <= steps; n++) {
                result->positions[3 * (n * scene->nodes + i) + a] = x / ONE;
                result->velocities[3 * (n * scene->nodes + i) + a] = v / ONE;
                council_signal_at(&scene->force, i, n * dt, force, unused);
                council_signal_at(&scene->tethers.anchor, i, n * dt, anchor, rate);
                int64_t pull = fixed(force[a] / mass) + multiply(k, fixed(anchor[a]) - x) +
                               multiply(c, fixed(rate[a]) - v);
                v += multiply(pull, fixed(dt));
                x += multiply(v, fixed(dt));
            }
        }
    return COUNCIL_OK;
}
