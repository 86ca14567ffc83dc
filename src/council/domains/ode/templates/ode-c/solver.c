/* An example to replace with a call to your integrator: the classical Runge-Kutta method. */
#include <string.h>

#include "council_ode.h"

static const double NODES[4] = {0, 0.5, 0.5, 1};
static const double WEIGHTS[4] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};

int council_solve(const council_problem *problem, const double *times, int64_t count,
                  council_solution *solution) {
    int64_t n = problem->size;
    double state[n], slope[n];
    memcpy(solution->y, problem->y0, sizeof state);
    for (int64_t row = 0; row + 1 < count; row++) {
        const double *y = solution->y + row * n;
        double *next = solution->y + (row + 1) * n;
        double t = times[row], h = times[row + 1] - t;
        memcpy(next, y, sizeof state);
        memset(slope, 0, sizeof slope);
        for (int stage = 0; stage < 4; stage++) {
            for (int64_t i = 0; i < n; i++) state[i] = y[i] + NODES[stage] * h * slope[i];
            if (problem->f(t + NODES[stage] * h, state, slope)) return COUNCIL_ERROR;
            for (int64_t i = 0; i < n; i++) next[i] += WEIGHTS[stage] * h * slope[i];
        }
    }
    return COUNCIL_OK;
}
