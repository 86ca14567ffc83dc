/* The interface between the council and a PDE code in a shared library. C99 or C++.
 *
 * Define council_solve. Points are laid out as [count][axes]. No pointer outlives the call.
 * Each function returns 0. Any other value means that the solver must return at once.
 */
#ifndef COUNCIL_PDE_H
#define COUNCIL_PDE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { COUNCIL_DIRICHLET, COUNCIL_NEUMANN, COUNCIL_ROBIN, COUNCIL_PERIODIC, COUNCIL_AXIS };

/* The sides are numbered in the order of the card's box: x-, x+, y-, y+, z-, z+. */
typedef struct {
    int64_t axes;
    const double *box;    /* [2 * axes]: where each side lies */
    const int64_t *kinds; /* [2 * axes] */
    const double *alpha;  /* [2 * axes]: a Robin wall gives du/dn + alpha u */
    int (*parameter)(const char *name, double *out);
    /* These three fill out[count]. */
    int (*initial)(const char *field, int64_t count, const double *points, double *out);
    int (*source)(const char *field, int64_t count, const double *points, double t, double *out);
    int (*boundary)(int64_t side, const char *field, int64_t count, const double *points, double t,
                    double *out);
    const char *options; /* the card's `options`, as a JSON object */
} council_problem;

typedef struct {
    /* Call it once for each field. It copies the arrays, and `weights` may be NULL. */
    int (*put)(const char *field, int64_t count, const double *points, const double *values,
               const double *weights);
    char message[256]; /* why, for any status but COUNCIL_OK */
} council_solution;

enum { COUNCIL_OK = 0, COUNCIL_UNSUPPORTED = 1, COUNCIL_ERROR = 2 };

#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
int council_solve(const council_problem *problem, const int64_t *cells, double dt, int64_t steps,
                  council_solution *solution);

#ifdef __cplusplus
}
#endif
#endif
