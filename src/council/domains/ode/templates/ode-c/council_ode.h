/* The interface between the council and an integrator in a shared library. C99 or C++.
 *
 * Define council_solve. Arrays are row-major. No pointer outlives the call.
 */
#ifndef COUNCIL_ODE_H
#define COUNCIL_ODE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It fills `out` and returns 0. Any other value means that the solver must return at once. */
typedef int (*council_function)(double t, const double *y, double *out);

typedef struct {
    int64_t size;              /* n, the number of components */
    const double *y0;          /* [n] */
    double rtol, atol;
    council_function f;        /* out[n] */
    council_function jacobian; /* out[n][n]: row i holds the derivatives of f[i] */
    council_function dfdt;     /* out[n] */
    const char *options;       /* the card's `options`, as a JSON object */
} council_problem;

/* The council allocates this. */
typedef struct {
    double *y;         /* [count][n]; row 0 is y0 */
    char message[256]; /* why, for any status but COUNCIL_OK */
} council_solution;

enum { COUNCIL_OK = 0, COUNCIL_UNSUPPORTED = 1, COUNCIL_ERROR = 2 };

#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
int council_solve(const council_problem *problem, const double *times, int64_t count,
                  council_solution *solution);

#ifdef __cplusplus
}
#endif
#endif
