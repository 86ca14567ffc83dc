/* An example to replace with a call to your code: central differences and Euler's method. */
#include <string.h>

#include "council_pde.h"

/* The value in the cell beyond a wall. A Neumann wall gives the outward derivative. */
static int ghost(const council_problem *problem, int side, double near, double far, double h,
                 double t, double *out) {
    double value;
    *out = far;
    if (problem->kinds[side] == COUNCIL_PERIODIC) return 0;
    if (problem->boundary(side, "u", 1, &problem->box[side], t, &value)) return 1;
    *out = problem->kinds[side] == COUNCIL_DIRICHLET ? 2 * value - near : near + h * value;
    return 0;
}

int council_solve(const council_problem *problem, const int64_t *cells, double dt, int64_t steps,
                  council_solution *solution) {
    int64_t n = cells[0];
    double a, D, h = (problem->box[1] - problem->box[0]) / n;
    double x[n], u[n], source[n], old[n + 2];
    if (problem->parameter("a", &a) || problem->parameter("D", &D)) return COUNCIL_ERROR;
    for (int64_t i = 0; i < n; i++) x[i] = problem->box[0] + h * (i + 0.5);
    if (problem->initial("u", n, x, u)) return COUNCIL_ERROR;
    for (int64_t step = 0; step < steps; step++) {
        double t = step * dt;
        memcpy(old + 1, u, sizeof u);
        if (ghost(problem, 0, u[0], u[n - 1], h, t, &old[0]) ||
            ghost(problem, 1, u[n - 1], u[0], h, t, &old[n + 1]) ||
            problem->source("u", n, x, t, source))
            return COUNCIL_ERROR;
        for (int64_t i = 0; i < n; i++) {
            double slope = (old[i + 2] - old[i]) / (2 * h);
            double curvature = (old[i + 2] - 2 * old[i + 1] + old[i]) / (h * h);
            u[i] += dt * (D * curvature - a * slope + source[i]);
        }
    }
    return solution->put("u", n, x, u, NULL) ? COUNCIL_ERROR : COUNCIL_OK;
}
